#include "base/text/yaml.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/look_alikes.hpp"
#include "base/text/yaml_builder.hpp"

namespace box::yaml {

Node Node::parse(std::string_view text, const std::string& origin) {
  return build_tree(text, origin);
}

const std::string& Node::text() const {
  if (kind_ != Kind::text) fail_to_be("a single value");
  return text_;
}

std::string Node::text_or(std::string_view fallback) const {
  return *this ? text() : std::string(fallback);
}

size_t Node::one_of(const Strings& choices) const {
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

Strings Node::texts() const {
  if (kind_ == Kind::text) return {item_text()};
  if (is_map()) fail_to_be("a list, as in [a, b]");
  return strings_of(children_, &Node::item_text);
}

// These slips are valid YAML, and would make an item that matches nothing.
const std::string& Node::item_text() const {
  std::string_view rest = text();
  if (has_stray_dash_) {
    fail(
        fmt::format("'{}' is read as one value; put a space after each item's '-' and line the "
                    "items up, or quote the value",
                    head(text_, 100)));
  }
  if (!is_bare_ || rest.empty()) return text_;
  if (const char32_t first = take_character(rest); looks_like(first) != LooksLike::itself) {
    fail(fmt::format("{} starts with {}; retype it in plain ASCII, or quote a value that needs it",
                     head(text_, 100), name_character(first)));
  }
  return text_;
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

void Node::allow_only(const Strings& keys) const {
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
