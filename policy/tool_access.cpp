#include "policy/tool_access.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::policy {
Refusal not_read_only(std::string_view tool) {
  return {
      "tools.read_only",
      fmt::format("the tool '{}' is not known to only read, as the rule tools.read_only demands",
                  tool)};
}

void ToolAccess::allow_only(const Words& patterns) {
  allowed_.emplace_back(patterns.begin(), patterns.end());
}

void ToolAccess::ask(const Words& patterns) {
  for (const std::string& pattern : patterns) asked_.emplace_back(pattern);
}

void ToolAccess::deny(const Words& patterns) {
  for (const std::string& pattern : patterns) denied_.emplace_back(pattern);
}

std::optional<Refusal> ToolAccess::check(std::string_view tool) const {
  if (const Glob* glob = first_match(denied_, tool)) {
    return Refusal{"tools.deny", fmt::format("the tool '{}' is denied by the rule tools.deny '{}'",
                                             tool, glob->pattern())};
  }
  if (read_only && reading && !has(*reading, tool)) return not_read_only(tool);
  for (const std::vector<Glob>& list : allowed_) {
    if (first_match(list, tool) != nullptr) continue;
    return Refusal{"tools.allow",
                   fmt::format("the tool '{}' is not on the list of the rule tools.allow", tool)};
  }
  return std::nullopt;
}

json::Object ToolAccess::describe() const {
  json::Object tools;
  Words further;
  for (const std::vector<Glob>& list : allowed_) {
    if (&list == allowed_.data()) {
      tools.texts("allow", patterns_of(list));
    } else {
      further.push_back(json::Object().texts("allow", patterns_of(list)).str());
    }
  }
  // One list can't say what several have in common.
  if (!further.empty()) tools.raw("and", json::array(further));
  if (!asked_.empty()) tools.texts("ask", patterns_of(asked_));
  if (read_only) tools.flag("read_only", true);
  return tools.texts("deny", patterns_of(denied_));
}

Words split_patterns(const Words& values) {
  Words patterns;
  for (const std::string& value : values) {
    for (const std::string& part : split(value, ',')) {
      const std::string_view pattern = trim(part);
      if (contains(pattern, " ")) {
        throw UsageError(fmt::format(
            "the pattern '{}' has a space; put commas between tools, or ? for a space in a name",
            pattern));
      }
      if (!pattern.empty()) patterns.emplace_back(pattern);
    }
  }
  return patterns;
}

}  // namespace box::policy
