#include "policy/tool_access.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text/look_alikes.hpp"

namespace box::policy {
namespace {

void refuse_slips(std::string_view pattern) {
  const auto slip = [&](std::string_view problem) {
    return UsageError(fmt::format("the pattern '{}' {}", pattern, problem));
  };
  for (std::string_view rest = pattern; !rest.empty();) {
    if (const char32_t character = take_character(rest);
        looks_like(character) != LooksLike::itself) {
      throw slip(fmt::format("has {}; retype it in plain ASCII, or put ? in its place",
                             name_character(character)));
    }
  }
  if (pattern.starts_with('-'))
    throw slip("starts with '-'; in a list put a space after the '-', or write [-] if it is meant");
  if (pattern.starts_with('!'))
    throw slip("starts with '!', which does not negate it; deny the tool, or write ? for the '!'");
  if (pattern.starts_with('[') && pattern.ends_with(']') && contains(pattern, ", "))
    throw slip("has brackets around a list; leave them out");
  if (pattern.find_first_of(" \t\r\n") != std::string_view::npos)
    throw slip("has a space; put commas between tools, or ? for a space in a name");
  if (const size_t at = pattern.find_first_of(";`"); at != std::string_view::npos) {
    throw slip(fmt::format("has a stray {0}; put commas between tools, or ? for a {0} in a name",
                           pattern[at]));
  }
}

}  // namespace

Refusal not_read_only(std::string_view tool) {
  return {
      "tools.read_only",
      fmt::format("the tool '{}' is not known to only read, as the rule tools.read_only demands",
                  tool)};
}

void ToolAccess::add_to(std::vector<Glob>& list, const Strings& patterns) {
  for (const std::string& pattern : patterns) {
    budget_.add_name_pattern(pattern);
    list.emplace_back(pattern);
  }
}

void ToolAccess::narrow_to(const ToolAccess& other) {
  allowed_.insert(allowed_.end(), other.allowed_.begin(), other.allowed_.end());
  denied_.insert(denied_.end(), other.denied_.begin(), other.denied_.end());
  asked_.insert(asked_.end(), other.asked_.begin(), other.asked_.end());
}

std::optional<Refusal> ToolAccess::check(std::string_view tool) const {
  if (const Glob* glob = first_match(denied_, tool)) {
    return Refusal{"tools.deny", fmt::format("the tool '{}' is denied by the rule tools.deny '{}'",
                                             tool, glob->pattern())};
  }
  if (read_only && reading_tools && !has(*reading_tools, tool)) return not_read_only(tool);
  for (const std::vector<Glob>& list : allowed_) {
    if (first_match(list, tool) != nullptr) continue;
    return Refusal{"tools.allow",
                   fmt::format("the tool '{}' is not on the list of the rule tools.allow", tool)};
  }
  return std::nullopt;
}

Strings ToolAccess::unmatched_names(
    const std::function<bool(const std::string&)>& is_listed) const {
  Strings names;
  std::set<std::string_view> seen;
  const auto add_from = [&](const std::vector<Glob>& list) {
    for (const Glob& glob : list) {
      if (glob.is_literal() && seen.insert(glob.pattern()).second && !is_listed(glob.pattern()))
        names.push_back(glob.pattern());
    }
  };
  add_from(denied_);
  add_from(asked_);
  for (const std::vector<Glob>& list : allowed_) add_from(list);
  return names;
}

json::Object ToolAccess::describe() const {
  json::Object tools;
  Strings further;
  for (const std::vector<Glob>& list : allowed_) {
    if (&list == allowed_.data()) {
      tools.texts("allow", strings_of(list, &Glob::pattern));
    } else {
      further.push_back(json::Object().texts("allow", strings_of(list, &Glob::pattern)).str());
    }
  }
  // One list can't say what several have in common.
  if (!further.empty()) tools.raw("and", json::array(further));
  if (!asked_.empty()) tools.texts("ask", strings_of(asked_, &Glob::pattern));
  if (read_only) tools.flag("read_only", true);
  return tools.texts("deny", strings_of(denied_, &Glob::pattern));
}

Strings split_patterns(const Strings& values) {
  Strings patterns;
  for (const std::string& value : values) {
    for (std::string& pattern : split_at_commas(value)) {
      if (pattern.empty()) continue;
      refuse_slips(pattern);
      patterns.push_back(std::move(pattern));
    }
  }
  return patterns;
}

}  // namespace box::policy
