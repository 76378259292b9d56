#include "policy/judge.hpp"

#include <fmt/format.h>

namespace box::policy {
namespace {

using Verdict = Decision::Verdict;

constexpr size_t kMaxCachedTools = 2048;

std::string subject_of(std::string_view method, const std::string& target) {
  if (method == kReadResource) return "this read of a resource";
  return (method == kGetPrompt ? "this use of the prompt '" : "this call to '") + target + "'";
}

}  // namespace

const Judge::ToolRules& Judge::rules_for(const std::string& tool) {
  if (const auto known = by_tool_.find(tool); known != by_tool_.end()) return known->second;
  if (by_tool_.size() >= kMaxCachedTools) by_tool_.clear();
  ToolRules& found = by_tool_[tool];
  if (auto refusal = policy_.tools.check(tool)) {
    found.by_name = {Verdict::deny, std::move(*refusal)};
    return found;
  }
  if (policy_.tools.asks_for(tool)) {
    found.by_name = {
        Verdict::ask,
        {"tools.ask", fmt::format("the rule tools.ask wants the user's approval for '{}'", tool)},
        {"tools.ask"}};
  }
  for (size_t at = 0; at < policy_.rules.size(); ++at) {
    const Rule& rule = policy_.rules[at];
    if (rule.covers_tools() && first_match(rule.tools, tool) != nullptr) found.rules.push_back(at);
  }
  return found;
}

void Judge::apply(size_t rule_index, std::string_view method, const std::string& target,
                  json::View arguments, Instant time, Decision& decision) {
  const Rule& rule = policy_.rules[rule_index];
  if (rule.condition && !rule.condition->fires(arguments, policy_.paths)) return;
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
  } else if (rule.condition) {
    demand = rule.condition->demand();
  }
  const std::string subject = subject_of(method, target);
  if (rule.asks) {
    decision.verdict = Verdict::ask;
    decision.asked_by.push_back(rule.name);
    decision.why = {rule.name, fmt::format("the rule '{}' wants the user's approval for {}",
                                           rule.name, subject)};
  } else {
    decision = {
        Verdict::deny,
        {rule.name, fmt::format("the rule '{}' refused {}: {}", rule.name, subject, demand)}};
  }
}

Decision Judge::decide(std::string_view method, const std::string& target, json::View arguments,
                       Instant time) {
  if (method != kReadResource && method != kGetPrompt) {
    const ToolRules& tool = rules_for(target);
    Decision decision = tool.by_name;
    for (size_t at = 0; at < tool.rules.size() && decision.verdict != Verdict::deny; ++at)
      apply(tool.rules[at], method, target, arguments, time, decision);
    return decision;
  }
  Decision decision;
  for (size_t at = 0; at < policy_.rules.size() && decision.verdict != Verdict::deny; ++at) {
    const Rule& rule = policy_.rules[at];
    const bool is_read = method == kReadResource;
    const std::string read =
        is_read && rule.condition ? rule.condition->arguments_of_read(target) : "";
    const json::View seen = is_read ? json::View(read) : arguments;
    if (rule.covers(method, seen)) apply(at, method, target, seen, time, decision);
  }
  return decision;
}

void Judge::count(const Decision& decision, Instant time) {
  for (const size_t at : decision.counted_by) recent_[at].push_back(time);
}

}  // namespace box::policy
