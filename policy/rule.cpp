#include "policy/rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/units.hpp"

namespace box::policy {
namespace {

constexpr uint64_t kMaxRate = 1'000'000;

Rule::Rate parse_rate(const yaml::Node& node) {
  const auto [calls, per] = cut(node.text(), '/');
  const uint64_t count = parse_count(trim(calls)).value_or(0);
  auto period = parse_duration(trim(per));
  if (!period) period = parse_duration("1" + std::string(trim(per)));
  if (count == 0 || count > kMaxRate || !period || period->count() == 0) {
    node.fail(fmt::format("'{}' is not a rate, such as 30/min or 5/10s, of 1 to {} calls",
                          node.text(), kMaxRate));
  }
  return {count, *period, node.text()};
}

Strings parse_methods(const yaml::Node& node) {
  const Strings known{std::string(kCallTool), std::string(kReadResource), std::string(kGetPrompt)};
  Strings methods = node.texts();
  if (methods.empty()) node.fail("name a method, or leave 'method' out");
  for (const std::string& method : methods) {
    if (!has(known, method))
      node.fail(fmt::format("a rule can't cover '{}'; {}", method, suggest(method, known)));
  }
  return methods;
}

}  // namespace

Rule Rule::parse(const yaml::Node& node) {
  Strings keys{"name", "method", "tool", "argument", "action", "rate"};
  append(keys, ArgumentCondition::keys());
  node.allow_only(keys);
  Rule rule{.name = node["name"].text_or("")};
  if (rule.name.empty()) node.fail("this rule needs a 'name', for refusals and the log");
  for (const std::string& pattern : node["tool"].present() ? node["tool"].texts() : Strings{"*"}) {
    rule.tools.push_back(node["tool"].checked([&] { return Glob(pattern); }));
  }
  if (rule.tools.empty()) node["tool"].fail("name a tool, or leave 'tool' out for all");
  if (node["method"].present()) rule.methods = parse_methods(node["method"]);
  if (node["tool"].present() && !rule.covers_tools())
    node["tool"].fail("'tool' has no effect unless 'method' has tools/call; drop one of them");
  const auto tests = [](const yaml::Node& member) {
    return member.key() == "argument" || has(ArgumentCondition::keys(), member.key());
  };
  if (std::any_of(node.members().begin(), node.members().end(), tests))
    rule.condition.emplace(node);
  if (node["rate"].present()) rule.rate = parse_rate(node["rate"]);
  if (!rule.condition && !rule.rate)
    node.fail("a rule needs a test or a 'rate'; for a whole tool, use tools.deny or tools.ask");
  rule.asks = node["action"].present() && node["action"].one_of({"deny", "ask"}) == 1;
  return rule;
}

bool Rule::covers(std::string_view method, json::View arguments) const {
  if (!methods.empty()) return has(methods, method);
  return condition && std::ranges::count(tools, "*", &Glob::pattern) > 0 &&
         condition->finds_argument(arguments);
}

json::Object Rule::describe() const {
  json::Object fields;
  fields.text("name", name);
  if (!methods.empty()) fields.texts("method", methods);
  if (covers_tools()) fields.texts("tool", strings_of(tools, &Glob::pattern));
  if (condition) condition->describe(fields);
  if (rate) fields.text("rate", rate->typed);
  return fields.text("action", asks ? "ask" : "deny");
}

}  // namespace box::policy
