#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"
#include "policy/argument_condition.hpp"
#include "policy/glob.hpp"

namespace box::policy {

// A rule can cover requests with these methods.
inline constexpr std::string_view kCallTool = "tools/call";
inline constexpr std::string_view kReadResource = "resources/read";
inline constexpr std::string_view kGetPrompt = "prompts/get";

// Holds one item of a policy's `rules`. It denies, or asks about, the calls that fire its condition
// or exceed its rate.
struct Rule {
  // Throws a UsageError.
  static Rule parse(const yaml::Node& node);
  json::Object describe() const;

  bool covers_tools() const { return methods.empty() || has(methods, kCallTool); }
  // Returns true if the rule applies to a read or a prompt with these arguments. A rule that names
  // no method and no tool does so where it has something to test.
  bool covers(std::string_view method, json::View arguments) const;

  // Allows this many calls in any one period.
  struct Rate {
    uint64_t calls = 0;
    Milliseconds period{};
    std::string typed;
  };

  std::string name;
  Strings methods;  // This is empty unless the rule names them.
  std::vector<Glob> tools;
  std::optional<ArgumentCondition> condition;
  std::optional<Rate> rate;  // With a condition, only the calls that fire it count.
  bool asks = false;         // The user is asked, where the call would otherwise be denied.
};

}  // namespace box::policy
