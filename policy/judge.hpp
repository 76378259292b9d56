#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "policy/policy.hpp"

namespace box::policy {

// Says what the policy does with one call, and why.
struct Decision {
  enum class Verdict { allow, ask, deny };

  Verdict verdict = Verdict::allow;
  Refusal why;
  Strings asked_by;                // Each of these rules wants the user's approval.
  std::vector<size_t> counted_by;  // The call counts towards the rates of these rules.
};

// Decides on one sandbox's calls. Its only state is what rates need; time comes in from outside.
class Judge {
 public:
  explicit Judge(const Policy& policy) : policy_(policy), recent_(policy.rules.size()) {}

  // `target` is a tool's or prompt's name, or a URI. Deny beats ask, whatever the order of the
  // rules.
  Decision decide(std::string_view method, const std::string& target, json::View arguments,
                  Instant time);
  // Counts the call towards its rates. Call this only for a call that is really made.
  void count(const Decision& decision, Instant time);

 private:
  // Caches all that follows from a tool's name, so that a call costs only its own rules.
  struct ToolRules {
    Decision by_name;
    std::vector<size_t> rules;
  };

  const ToolRules& rules_for(const std::string& tool);
  // Changes the decision if this rule objects to the call.
  void apply(size_t rule_index, std::string_view method, const std::string& target,
             json::View arguments, Instant time, Decision& decision);

  const Policy& policy_;
  std::unordered_map<std::string, ToolRules> by_tool_;
  std::vector<std::deque<Instant>>
      recent_;  // Each rule has the times of the calls that it counted.
};

}  // namespace box::policy
