#include "policy/lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "policy/glob.hpp"
#include "policy/tool_access.hpp"

namespace box::policy {
namespace {

// A single value counts as a list of one.
std::span<const yaml::Node> items_of(const yaml::Node& node) {
  if (node.is_list()) return node.items();
  return {&node, node ? 1U : 0U};
}

[[noreturn]] void refuse_joined_values(const yaml::Node& value, const std::string& key) {
  value.fail(fmt::format(
      "'{0}' is read as one value; write several as {1}: [a, b], or this one as {1}: ['{0}']",
      head(value.text(), 100), key));
}

// Returns true if a value that stands alone after a test's key was probably meant as several.
bool looks_like_list(const yaml::Node& test) {
  const std::string& text = test.text();
  const Strings parts = split_at_commas(text);
  if (parts.size() == 1) return false;
  // A regular expression has commas of its own, but seldom with a space or among plain words.
  if (test.key().ends_with("matches"))
    return test.is_bare() && (contains(text, ", ") || is_made_of(text, ",_-./ "));
  if (test.is_bare() || test.key() == "argument") return true;
  // Quotes say nothing about a path, since one that starts with * needs them anyway.
  return test.key().ends_with("path") &&
         std::any_of(parts.begin() + 1, parts.end(), [](const std::string& part) {
           return part.find_first_of("./~") == 0 || contains(part, "**/") || part.starts_with('*');
         });
}

}  // namespace

Strings list_in(const yaml::Node& node) {
  if (node.is_null())
    node.fail(fmt::format("'{}' needs a list; write [] for an empty one", node.key()));
  return node.texts();
}

Strings tool_patterns_in(const yaml::Node& node) {
  list_in(node);
  Strings patterns;
  for (const yaml::Node& item : items_of(node)) {
    const Strings some = item.is_bare()
                             ? item.checked([&] { return split_patterns({item.text()}); })
                             : Strings{item.text()};
    if (some.empty()) item.fail("the pattern is empty; name a tool");
    append(patterns, some);
  }
  return patterns;
}

void refuse_slips_in_rule(const yaml::Node& rule) {
  for (const yaml::Node& member : rule.members()) {
    const std::string& key = member.key();
    if (!member || member.is_map() || has({"name", "action", "rate"}, key)) continue;
    if (key == "tool") {
      // Glob refuses a comma, and this refuses the other slips.
      tool_patterns_in(member);
    } else if (!member.is_list() && looks_like_list(member)) {
      refuse_joined_values(member, key);
    }
    if (key != "argument" && !key.ends_with("path")) continue;
    for (const yaml::Node& item : items_of(member)) {
      if (item.is_bare() && (split_at_commas(item.text()).size() > 1 ||
                             (key == "argument" && contains(item.text(), " ")))) {
        refuse_joined_values(item, key);
      }
    }
  }
}

}  // namespace box::policy
