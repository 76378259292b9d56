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
    const Rule& rule = policy_.rules[at];
    if ((rule.methods.empty() || has(rule.methods, kCallTool)) &&
        first_match(rule.tools, tool) != nullptr)
      standing.rules.push_back(at);
  }
  return standing;
}

template <typename Subject>
void Judge::apply(size_t rule_index, json::View arguments, Instant time, const Subject& subject,
                  Decision& decision) {
  const Rule& rule = policy_.rules[rule_index];
  if (rule.test && !rule.test->fires(arguments, policy_.places)) return;
  std::string demand;
  if (rule.rate) {
    std::deque<Instant>& recent = recent_[rule_index];
    while (!recent.empty() && recent.front() + rule.rate->period <= time) recent.pop_front();
    decision.counted_by.push_back(rule_index);
    if (recent.size() < rule.rate->calls) return;
    const auto wait =
        std::chrono::ceil<std::chrono::seconds>(recent.front() + rule.rate->period - time);
    demand =
        fmt::format("it allows {} calls, so try again in {} s", rule.rate->typed, wait.count());
  } else if (rule.test) {
    demand = rule.test->demand();
  }
  if (rule.asks) {
    decision.verdict = Verdict::ask;
    decision.why = {rule.name, fmt::format("the rule '{}' wants the user's approval for {}",
                                           rule.name, subject())};
  } else {
    decision = {
        Verdict::deny,
        {rule.name, fmt::format("the rule '{}' refused {}: {}", rule.name, subject(), demand)}};
  }
}

Decision Judge::decide(const std::string& tool, json::View arguments, Instant time) {
  const Standing& standing = standing_of(tool);
  const auto subject = [&] { return fmt::format("this call to '{}'", tool); };
  Decision decision = standing.by_name;
  for (const size_t at : standing.rules) {
    apply(at, arguments, time, subject, decision);
    if (decision.verdict == Verdict::deny) break;
  }
  return decision;
}

Decision Judge::decide(std::string_view method, const std::string& target, json::View arguments,
                       Instant time) {
  if (method == kReadResource) return decide_read(target, time);
  return method == kGetPrompt ? decide_prompt(target, arguments, time)
                              : decide(target, arguments, time);
}

Decision Judge::decide_read(const std::string& uri, Instant time) {
  const auto subject = [] { return "this read of a resource"; };
  Decision decision;
  for (size_t at = 0; at < policy_.rules.size() && decision.verdict != Verdict::deny; ++at) {
    const Rule& rule = policy_.rules[at];
    const std::string arguments = rule.test ? rule.test->arguments_of_read(uri) : "";
    if (rule.covers(kReadResource, json::View(arguments)))
      apply(at, json::View(arguments), time, subject, decision);
  }
  return decision;
}

Decision Judge::decide_prompt(const std::string& name, json::View arguments, Instant time) {
  const auto subject = [&] { return fmt::format("this use of the prompt '{}'", name); };
  Decision decision;
  for (size_t at = 0; at < policy_.rules.size() && decision.verdict != Verdict::deny; ++at) {
    if (policy_.rules[at].covers(kGetPrompt, arguments))
      apply(at, arguments, time, subject, decision);
  }
  return decision;
}

void Judge::count(const Decision& decision, Instant time) {
  for (const size_t at : decision.counted_by) recent_[at].push_back(time);
}

}  // namespace box::policy
