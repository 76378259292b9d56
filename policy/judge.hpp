#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "policy/policy.hpp"

namespace box::policy {

struct Decision {
  enum class Verdict { allow, ask, deny };

  Verdict verdict = Verdict::allow;
  Refusal why;
  std::vector<size_t> counted_by;  // The rules whose rates the call counts towards.
};

// Decides on one sandbox's calls. Its only state is what rates need; time comes in from outside.
class Judge {
 public:
  explicit Judge(const Policy& policy) : policy_(policy), recent_(policy.rules.size()) {}

  // The order of rules does not matter: deny beats ask.
  Decision decide(const std::string& tool, json::View arguments, Instant time);
  // The same for any request that rules cover. `target` is a tool's or prompt's name, or a URI.
  Decision decide(std::string_view method, const std::string& target, json::View arguments,
                  Instant time);
  // For a call that is really made.
  void count(const Decision& decision, Instant time);

 private:
  // All that follows from a tool's name, so that a call costs only its own rules.
  struct Standing {
    Decision by_name;
    std::vector<size_t> rules;
  };

  const Standing& standing_of(const std::string& tool);
  Decision decide_read(const std::string& uri, Instant time);
  Decision decide_prompt(const std::string& name, json::View arguments, Instant time);
  // Adds one rule's say to the decision. `subject` is asked for a phrase such as "this call to
  // 'x'".
  template <typename Subject>
  void apply(size_t rule_index, json::View arguments, Instant time, const Subject& subject,
             Decision& decision);

  const Policy& policy_;
  std::unordered_map<std::string, Standing> standings_;
  std::vector<std::deque<Instant>> recent_;
};

}  // namespace box::policy
