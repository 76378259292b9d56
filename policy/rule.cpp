#include "policy/rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"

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

}  // namespace

Rule Rule::parse(const yaml::Node& node) {
  Words keys{"name", "tool", "argument", "action", "rate"};
  append(keys, ArgumentTest::keys());
  node.allow_only(keys);
  Rule rule{.name = node["name"].text_or("")};
  if (rule.name.empty()) node.fail("this rule needs a 'name', for refusals and the log");
  for (const std::string& pattern : node["tool"].present() ? node["tool"].texts() : Words{"*"}) {
    rule.tools.push_back(node["tool"].checked([&] { return Glob(pattern); }));
  }
  if (rule.tools.empty()) node["tool"].fail("name a tool, or leave 'tool' out for all");
  const auto tests = [](const yaml::Node& member) {
    return member.key() == "argument" || has(ArgumentTest::keys(), member.key());
  };
  if (std::any_of(node.members().begin(), node.members().end(), tests)) rule.test.emplace(node);
  if (node["rate"].present()) rule.rate = parse_rate(node["rate"]);
  if (!rule.test && !rule.rate)
    node.fail("a rule needs a test or a 'rate'; for a whole tool, use tools.deny or tools.ask");
  rule.asks = node["action"].present() && node["action"].one_of({"deny", "ask"}) == 1;
  return rule;
}

json::Object Rule::describe() const {
  json::Object fields;
  fields.text("name", name).texts("tool", patterns_of(tools));
  if (test) test->describe(fields);
  if (rate) fields.text("rate", rate->typed);
  return fields.text("action", asks ? "ask" : "deny");
}

}  // namespace box::policy
