#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text/time.hpp"
#include "policy/argument_condition.hpp"
#include "policy/glob.hpp"

namespace box::policy {

// The requests that a rule can cover.
inline constexpr std::string_view kCallTool = "tools/call";
inline constexpr std::string_view kReadResource = "resources/read";
inline constexpr std::string_view kGetPrompt = "prompts/get";
Strings rule_methods();

struct Rule {
  // Throws a UsageError.
  static Rule parse(const yaml::Node& node);
  json::Object describe() const;

  // Returns true if the rule applies to a read or a prompt with these arguments. A rule that names
  // no method and no tool does so where it has something to test.
  bool covers(std::string_view method, json::View arguments) const;

  struct Rate {
    uint64_t calls = 0;
    Milliseconds period{};
    std::string typed;
  };

  std::string name;
  Strings methods;  // Empty unless the rule names them.
  std::vector<Glob> tools;
  std::optional<ArgumentTest> test;
  std::optional<Rate> rate;  // With a test, only the calls that fire it count.
  bool asks = false;
};

}  // namespace box::policy
