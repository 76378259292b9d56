#include "policy/tool_access.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace box::policy {
namespace {

const Glob* first_match(const std::vector<Glob>& globs, std::string_view tool) {
  const auto found = std::find_if(globs.begin(), globs.end(),
                                  [&](const Glob& glob) { return glob.matches(tool); });
  return found != globs.end() ? &*found : nullptr;
}

Words patterns_of(const std::vector<Glob>& globs) {
  Words patterns;
  for (const Glob& glob : globs) patterns.push_back(glob.pattern());
  return patterns;
}

}  // namespace

void ToolAccess::allow_only(const Words& patterns) {
  allowed_.emplace(patterns.begin(), patterns.end());
}

void ToolAccess::deny(const Words& patterns) {
  for (const std::string& pattern : patterns) denied_.emplace_back(pattern);
}

std::optional<Refusal> ToolAccess::check(std::string_view tool) const {
  if (const Glob* glob = first_match(denied_, tool)) {
    return Refusal{"tools.deny", fmt::format("the tool '{}' is denied by the rule tools.deny '{}'",
                                             tool, glob->pattern())};
  }
  if (allowed_ && first_match(*allowed_, tool) == nullptr) {
    return Refusal{"tools.allow",
                   fmt::format("the tool '{}' is not on the list of the rule tools.allow", tool)};
  }
  return std::nullopt;
}

json::Object ToolAccess::describe() const {
  json::Object tools;
  if (allowed_) tools.texts("allow", patterns_of(*allowed_));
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
