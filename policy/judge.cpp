#include "policy/judge.hpp"

#include <fmt/format.h>

namespace box::policy {
namespace {

using Verdict = Decision::Verdict;

constexpr size_t kMaxStandings = 2048;

}  // namespace

const Judge::Standing& Judge::standing_of(const std::string& tool) {
  if (const auto known = standings_.find(tool); known != standings_.end()) return known->second;
  if (standings_.size() >= kMaxStandings) standings_.clear();
  Standing& standing = standings_[tool];
  if (auto refusal = policy_.tools.check(tool)) {
    standing.by_name = {Verdict::deny, std::move(*refusal)};
    return standing;
  }
  if (policy_.tools.asks_for(tool)) {
    standing.by_name = {
        Verdict::ask,
        {"tools.ask", fmt::format("the rule tools.ask wants the user's approval for '{}'", tool)}};
  }
  for (size_t at = 0; at < policy_.rules.size(); ++at) {
    if (first_match(policy_.rules[at].tools, tool) != nullptr) standing.rules.push_back(at);
  }
  return standing;
}

Decision Judge::decide(const std::string& tool, json::View arguments, Instant time) {
  const Standing& standing = standing_of(tool);
  Decision decision = standing.by_name;
  for (const size_t at : standing.rules) {
    const Rule& rule = policy_.rules[at];
    if (rule.test && !rule.test->fires(arguments, policy_.places)) continue;
    std::string demand;
    if (rule.rate) {
      std::deque<Instant>& recent = recent_[at];
      while (!recent.empty() && recent.front() + rule.rate->period <= time) recent.pop_front();
      decision.counted_by.push_back(at);
      if (recent.size() < rule.rate->calls) continue;
      const auto wait =
          std::chrono::ceil<std::chrono::seconds>(recent.front() + rule.rate->period - time);
      demand =
          fmt::format("it allows {} calls, so try again in {} s", rule.rate->typed, wait.count());
    } else if (rule.test) {
      demand = rule.test->demand();
    }
    if (!rule.asks) {
      return {Verdict::deny,
              {rule.name, fmt::format("the rule '{}' refused this call to '{}': {}", rule.name,
                                      tool, demand)}};
    }
    decision.verdict = Verdict::ask;
    decision.why = {rule.name,
                    fmt::format("the rule '{}' wants the user's approval for this call to '{}'",
                                rule.name, tool)};
  }
  return decision;
}

void Judge::count(const Decision& decision, Instant time) {
  for (const size_t at : decision.counted_by) recent_[at].push_back(time);
}

}  // namespace box::policy
