#include "base/text/yaml_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/os/files.hpp"
#include "base/text/yaml_events.hpp"

namespace box::yaml {
namespace {

// Aliases can make a small file endless, so what they repeat is limited to this many times the
// file's size. That is enough for a project's 100 servers to share long lists.
constexpr size_t kMaxGrowth = 100;
constexpr size_t kMaxCopiedValues = 100'000;
// What a value adds to that size besides its text, as the `- ` and indent before it would.
constexpr size_t kBytesPerValue = 4;

// `-name` at the start of a line is a list item that lacks its space. `--name` is a flag.
bool starts_like_item(std::string_view line) {
  line = trim(line);
  return line.starts_with('-') && !line.starts_with("--");
}

}  // namespace

// Makes the nodes of one file from its events. It resolves aliases and merges, within limits.
class Builder {
 public:
  Builder(std::string_view text, const std::string& origin)
      : source_(text, origin),
        next_event_(read_events(source_)),
        origin_(std::make_shared<std::string>(origin)) {}

  Node build_document() {
    Node root = make(Node::Kind::null, 0);
    for (Event event = next_event_(); event.kind != Event::Kind::end; event = next_event_()) {
      Node document = build(std::move(event), 0);
      if (!document) continue;
      if (root) document.fail("a second document starts here; remove the '---' before it");
      root = std::move(document);
    }
    return root;
  }

 private:
  Node make(Node::Kind kind, size_t line) const {
    Node node;
    node.kind_ = kind;
    node.origin_ = origin_;
    node.line_ = static_cast<int>(line + 1);
    return node;
  }

  Node build(Event event, size_t depth) {
    if (event.kind == Event::Kind::alias) return build_alias(event, depth);
    const std::string anchor = std::move(event.anchor);
    // The anchor stands for an absent node until its value is complete.
    if (!anchor.empty()) anchors_[anchor] = Node();
    Node node = event.kind == Event::Kind::scalar ? build_scalar(event)
                : event.kind == Event::Kind::list ? build_list(event.line, depth)
                                                  : build_map(event.line, depth);
    if (!anchor.empty()) {
      count_copy(node, depth, event.line);
      anchors_[anchor] = node;
    }
    return node;
  }

  Node build_alias(const Event& alias, size_t depth) {
    const auto found = anchors_.find(alias.text);
    if (found == anchors_.end()) {
      source_.fail(alias.line, fmt::format("'*{0}' is a YAML alias, but no '&{0}' comes before it; "
                                           "put quotes around a pattern that starts with *",
                                           alias.text));
    }
    if (!found->second.present())
      source_.fail(alias.line,
                   "this alias is inside its own anchor, which makes the file too deep");
    count_copy(found->second, depth, alias.line);
    return found->second;
  }

  // Refuses a copy that would pass a limit, before it is made.
  void count_copy(const Node& node, size_t depth, size_t line) {
    if (depth > kMaxDepth)
      source_.fail(line, fmt::format("this is too deep; the limit is {} levels", kMaxDepth));
    copied_bytes_ += kBytesPerValue + node.key_.size() + node.text_.size();
    if (++copied_values_ > kMaxCopiedValues ||
        copied_bytes_ > std::min(kMaxGrowth * source_.text().size(), kMaxUserFileBytes)) {
      source_.fail(line,
                   fmt::format("aliases make the file too large; the limit on what they repeat "
                               "is {} values, and {} times the file's size",
                               kMaxCopiedValues, kMaxGrowth));
    }
    for (const Node& child : node.children_) count_copy(child, depth + 1, line);
  }

  Node build_scalar(Event& event) const {
    const std::string& text = event.text;
    if (event.is_bare &&
        (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL")) {
      return make(Node::Kind::null, event.line);
    }
    Node node = make(Node::Kind::text, event.line);
    node.is_bare_ = event.is_bare;
    node.has_stray_dash_ = event.is_bare && has_stray_dash(event);
    node.text_ = std::move(event.text);
    return node;
  }

  bool has_stray_dash(const Event& scalar) const {
    if (!scalar.in_brackets && starts_like_item(scalar.text) &&
        trim(source_.line(scalar.line)).starts_with(head(scalar.text, 2))) {
      return scalar.text != "-";
    }
    for (size_t line = scalar.line + 1; line <= scalar.last_line; ++line) {
      if (starts_like_item(source_.line(line))) return true;
    }
    return false;
  }

  Node build_list(size_t line, size_t depth) {
    Node list = make(Node::Kind::list, line);
    for (Event item = next_event_(); item.kind != Event::Kind::end; item = next_event_())
      list.children_.push_back(build(std::move(item), depth + 1));
    return list;
  }

  Node build_map(size_t line, size_t depth) {
    Node map = make(Node::Kind::map, line);
    std::unordered_set<std::string> keys;
    Node merged;
    for (Event event = next_event_(); event.kind != Event::Kind::end; event = next_event_()) {
      const size_t key_line = event.line;
      Node key = build(std::move(event), depth + 1);
      if (key.kind_ != Node::Kind::text) source_.fail(key_line, "a key must be a word");
      Node member = build(next_event_(), depth + 1);
      member.line_ = static_cast<int>(key_line + 1);
      member.key_ = std::move(key.text_);
      if (!keys.insert(member.key_).second) {
        member.fail(member.key_ == "<<"
                        ? "'<<' is given twice; write it once, as in <<: [*a, *b]"
                        : fmt::format("'{}' is given twice; keep one", member.key_));
      }
      if (member.key_ == "<<" && key.is_bare_) {
        merged = std::move(member);
      } else {
        map.children_.push_back(std::move(member));
      }
    }
    if (merged.is_list()) {
      for (Node& other : merged.children_) merge(other, map, keys);
    } else if (merged.present()) {
      merge(merged, map, keys);
    }
    return map;
  }

  // A map's own keys win over merged ones, and an earlier merged map wins over a later one.
  static void merge(Node& other, Node& map, std::unordered_set<std::string>& keys) {
    if (!other.is_map()) other.fail("'<<' needs an alias of a map, or a list of those: <<: *base");
    for (Node& member : other.children_) {
      if (keys.insert(member.key_).second) map.children_.push_back(std::move(member));
    }
  }

  Source source_;
  std::function<Event()> next_event_;
  std::shared_ptr<const std::string> origin_;
  std::unordered_map<std::string, Node> anchors_;
  size_t copied_values_ = 0;
  size_t copied_bytes_ = 0;
};

Node build_tree(std::string_view text, const std::string& origin) {
  return Builder(text, origin).build_document();
}

}  // namespace box::yaml
