#include "base/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <unordered_set>

#include "base/error.hpp"
#include "base/files.hpp"

namespace box::yaml {
namespace {

constexpr int kMaxDepth = 64;
constexpr size_t kMaxNodes = 500'000;

// yaml-cpp reads byte order marks and CRLF, but not lines that end in a bare CR.
std::string with_line_feeds(std::string_view text) {
  return contains(text, "\n") ? std::string(text) : replace_all(text, "\r", "\n");
}

}  // namespace

// Copies yaml-cpp's tree, within bounds: aliases can make a small file endless.
class Builder {
 public:
  explicit Builder(const std::string& origin) : origin_(std::make_shared<std::string>(origin)) {}

  Node build(const YAML::Node& source, int line, int depth) {
    Node node;
    node.origin_ = origin_;
    node.line_ = line + 1;
    node.kind_ = Node::Kind::null;
    if (depth > kMaxDepth || ++nodes_ > kMaxNodes || bytes_ > kMaxUserFileBytes) {
      node.fail("the file is too deep or too large; does an alias repeat itself?");
    }
    if (source.IsScalar()) {
      node.kind_ = Node::Kind::text;
      node.text_ = source.Scalar();
      bytes_ += node.text_.size();
    } else if (source.IsSequence()) {
      node.kind_ = Node::Kind::list;
      for (const YAML::Node& item : source) {
        node.children_.push_back(build(item, item.Mark().line, depth + 1));
      }
    } else if (source.IsMap()) {
      node.kind_ = Node::Kind::map;
      add_members(node, source, depth);
    }
    return node;
  }

 private:
  void add_members(Node& map, const YAML::Node& source, int depth) {
    std::unordered_set<std::string> seen;
    for (const auto& entry : source) {
      Node member = build(entry.second, entry.first.Mark().line, depth + 1);
      if (!entry.first.IsScalar()) member.fail("a key must be a word");
      member.key_ = entry.first.Scalar();
      bytes_ += member.key_.size();
      if (!seen.insert(member.key_).second) {
        member.fail(fmt::format("'{}' is given twice; keep one", member.key_));
      }
      map.children_.push_back(std::move(member));
    }
  }

  std::shared_ptr<const std::string> origin_;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

Node Node::parse(std::string_view text, const std::string& origin) {
  std::vector<YAML::Node> documents;
  try {
    documents = YAML::LoadAll(with_line_feeds(text));
  } catch (const YAML::Exception& error) {
    throw UsageError(
        fmt::format("{}:{}: this is not valid YAML: {}", origin, error.mark.line + 1, error.msg));
  }
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  if (documents.size() > 1) {
    throw UsageError(fmt::format("{}:{}: a second document starts here; remove the '---' before it",
                                 origin, documents[1].Mark().line + 1));
  }
  if (documents.empty()) return Builder(origin).build(YAML::Node(), 0, 0);
  return Builder(origin).build(documents[0], documents[0].Mark().line, 0);
}

const std::string& Node::text() const {
  if (kind_ != Kind::text) fail_to_be("a single value");
  return text_;
}

std::string Node::text_or(std::string_view fallback) const {
  return *this ? text() : std::string(fallback);
}

size_t Node::one_of(const Words& choices) const {
  const auto found = std::find(choices.begin(), choices.end(), text());
  if (found == choices.end())
    fail(fmt::format("'{}' can't be '{}'; {}", key_, text_, suggest(text_, choices)));
  return found - choices.begin();
}

const std::vector<Node>& Node::items() const {
  if (*this && kind_ != Kind::list) fail_to_be("a list, with a '-' before each item");
  return children_;
}

bool Node::flag() const {
  const std::string word = lower(text());
  if (!has({"true", "yes", "on", "false", "no", "off"}, word)) fail_to_be("true or false");
  return has({"true", "yes", "on"}, word);
}

Words Node::texts() const {
  if (kind_ == Kind::text) return {text_};
  if (is_map()) fail_to_be("a list, as in [a, b]");
  Words words;
  for (const Node& item : children_) words.push_back(item.text());
  return words;
}

const std::vector<Node>& Node::members() const {
  if (*this && !is_map()) fail_to_be("made of 'key: value' lines");
  return children_;
}

const Node& Node::operator[](std::string_view key) const {
  static const Node absent;
  for (const Node& member : members()) {
    if (member.key_ == key) return member;
  }
  return absent;
}

void Node::allow_only(const Words& keys) const {
  for (const Node& member : members()) {
    if (!has(keys, member.key_)) {
      member.fail(fmt::format("unknown key '{}'; {}", member.key_, suggest(member.key_, keys)));
    }
  }
}

Node Node::with_texts(const std::function<std::string(const Node&)>& change) const {
  Node copy = *this;
  if (kind_ == Kind::text) copy.text_ = change(*this);
  for (Node& child : copy.children_) child = child.with_texts(change);
  return copy;
}

std::string Node::place() const {
  return origin_ ? fmt::format("{}:{}", *origin_, line_) : "a missing key";
}

void Node::fail(std::string_view problem) const {
  throw PlacedError(fmt::format("{}: {}", place(), problem));
}

void Node::fail_to_be(std::string_view shape) const {
  fail(fmt::format("{} must be {}", key_.empty() ? "this" : "'" + key_ + "'", shape));
}

}  // namespace box::yaml
