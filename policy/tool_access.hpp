#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/object.hpp"
#include "policy/glob.hpp"
#include "policy/pattern_budget.hpp"
#include "policy/refusal.hpp"

namespace box::policy {

// Decides by their names which tools a client may see and call.
class ToolAccess {
 public:
  // Shuts out every other tool. An empty list allows nothing, and a tool must be on each list.
  void allow_only(const Strings& patterns) { add_to(allowed_.emplace_back(), patterns); }
  void deny(const Strings& patterns) { add_to(denied_, patterns); }
  void ask(const Strings& patterns) { add_to(asked_, patterns); }
  // Adds the other's allow, deny and ask lists to these.
  void narrow_to(const ToolAccess& other);

  bool restricts() const { return !allowed_.empty() || !denied_.empty() || read_only; }
  // Returns true if only the server's own readOnlyHint can tell which tools read. check() then lets
  // every tool pass as read-only, and the caller must look at the hint.
  bool goes_by_hints() const { return read_only && !reading_tools; }
  // Returns why the tool is hidden, or nothing if it is not. Deny beats allow.
  std::optional<Refusal> check(std::string_view tool) const;
  bool asks_for(std::string_view tool) const { return first_match(asked_, tool) != nullptr; }

  // Returns each name in the deny, ask and allow lists that has no wildcard and is not listed,
  // once.
  Strings unmatched_names(const std::function<bool(const std::string&)>& is_listed) const;

  json::Object describe() const;

  bool read_only = false;
  std::optional<Strings>
      reading_tools;  // The server's profile, if it has one, says that these only read.

 private:
  void add_to(std::vector<Glob>& list, const Strings& patterns);

  PatternBudget budget_;
  std::vector<std::vector<Glob>> allowed_;
  std::vector<Glob> denied_;
  std::vector<Glob> asked_;
};

// Returns the refusal for a tool that `tools.read_only` shuts out.
Refusal not_read_only(std::string_view tool);

// Returns the patterns in flags' values, each of which may list several between commas. Throws a
// UsageError for a slip that would match nothing, such as a space or a curly quote.
Strings split_patterns(const Strings& values);

}  // namespace box::policy
