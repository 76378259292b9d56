#include "policy/stack.hpp"

#include <fmt/format.h>

#include "policy/lists.hpp"

namespace box::policy {
namespace {

constexpr size_t kMaxPolicies = 100;
constexpr size_t kMaxHttpRules = 200;

}  // namespace

void Stack::note(const std::string& key, const yaml::Node& node, bool adds_up) {
  if (!adds_up || node.is_null())
    std::erase_if(parts_, [&](const Part& part) { return part.key == key; });
  parts_.push_back({key, node.is_null() ? "none" : join(node.texts(), ", "), node.place()});
}

void Stack::apply(const std::string& reference, const Path& folder) {
  const Source source = resolver_(reference, folder);
  if (has(mentioned_, source.name)) return;
  mentioned_.push_back(source.name);
  const auto root = yaml::Node::parse(source.text, source.name);
  // As a failed `policy suggest > FILE` leaves it; going on with `dev` alone would allow
  // everything.
  if (!root) root.fail("this policy is empty; fill it in, or write {} if that is meant");
  apply(root, source.name, source.file.parent_path());
  if (!source.file.empty()) files_.push_back(source.file);
}

void Stack::apply(const yaml::Node& root, const std::string& name, const Path& folder) {
  root.allow_only({"extends", "tools", "rules", "workspace", "network", "limits", "pin"});
  if (mentioned_.size() > kMaxPolicies || names_.size() > kMaxPolicies)
    root.fail(fmt::format("more than {} policies are stacked; merge some", kMaxPolicies));
  for (const std::string& base : root["extends"].texts()) {
    root["extends"].checked([&] { apply(base, folder); });
  }
  names_.push_back(name);

  apply_tools(root["tools"]);
  for (const yaml::Node& node : root["rules"].items()) apply_rule(node);
  apply_workspace(root["workspace"]);
  apply_network(root["network"]);
  apply_limits(root["limits"]);
  if (const yaml::Node& pin = root["pin"]; pin.present()) {
    policy_.pin = static_cast<PinMode>(pin.one_of({"off", "warn", "block"}));
    note("pin", pin, false);
  }
}

void Stack::apply_tools(const yaml::Node& tools) {
  tools.allow_only({"allow", "deny", "ask", "read_only"});
  for (const yaml::Node& node : tools.members()) {
    const std::string& key = node.key();
    node.checked([&] {
      if (key == "allow") policy_.tools.allow_only(tool_patterns_in(node));
      if (key == "deny") policy_.tools.deny(tool_patterns_in(node));
      if (key == "ask") policy_.tools.ask(tool_patterns_in(node));
    });
    if (key == "read_only") policy_.tools.read_only = node.flag();
    note("tools." + key, node, key != "read_only");
  }
}

void Stack::apply_rule(const yaml::Node& rule) {
  refuse_slips_in_rule(rule);
  const auto pay_for = [&](const char* key, void (PatternBudget::*add)(std::string_view)) {
    for (const std::string& pattern : rule[key].texts())
      rule[key].checked([&] { (rule_budget_.*add)(pattern); });
  };
  pay_for("tool", &PatternBudget::add_name_pattern);
  // A rule that names no tool has the pattern `*`.
  if (!rule["tool"]) rule.checked([&] { rule_budget_.add_name_pattern("*"); });
  for (const char* key : {"path", "not_path"}) pay_for(key, &PatternBudget::add_path_pattern);
  for (const char* key : {"matches", "not_matches"})
    pay_for(key, &PatternBudget::add_regular_expression);
  policy_.rules.push_back(Rule::parse(rule));
  parts_.push_back({"rules", policy_.rules.back().describe().str(), rule.place()});
}

void Stack::apply_workspace(const yaml::Node& workspace) {
  workspace.allow_only({"mode", "git", "hide", "protect", "check_new_files"});
  Workspace& wanted = policy_.workspace;
  for (const yaml::Node& node : workspace.members()) {
    const std::string& key = node.key();
    const bool is_list = key == "hide" || key == "protect";
    if (is_list) {
      Strings& paths = key == "hide" ? wanted.hide : wanted.protect;
      if (node.is_null()) paths.clear();
      append(paths, node.texts());
      if (key == "protect") wanted.protects_own_files = !node.is_null();
    } else if (key == "check_new_files") {
      wanted.checks_new_files = node.flag();
    } else {
      (key == "mode" ? wanted.read_only : wanted.git_read_only) = node.one_of({"rw", "ro"}) == 1;
    }
    note("workspace." + key, node, is_list);
  }
}

void Stack::apply_network(const yaml::Node& network) {
  network.allow_only({"mode", "allow", "add_host", "allow_private", "http"});
  NetworkAccess& access = policy_.network;
  for (const yaml::Node& node : network.members()) {
    const std::string& key = node.key();
    if (key == "http") {
      apply_http(node);
      continue;
    }
    if (key == "mode") {
      access.mode = parse_network(node.text(), node.place());
      access.chosen_by = "the policy " + names_.back();
    } else if (key == "allow") {
      if (node.is_null()) access.allow.clear();
      for (const std::string& host : node.texts())
        access.allow.push_back(HostRule::parse(host, node.place()));
    } else if (key == "add_host") {
      for (const std::string& entry : list_in(node)) access.add_host(entry, node.place());
    } else {
      access.allow_private = node.flag();
    }
    note("network." + key, node, key == "allow" || key == "add_host");
  }
}

void Stack::apply_http(const yaml::Node& http) {
  if (http.is_null()) http.fail("this list is empty; add a rule, or leave 'http' out");
  std::vector<HttpRule> rules;
  for (const yaml::Node& node : http.items()) {
    if (++http_rule_count_ > kMaxHttpRules)
      node.fail(fmt::format("there are more than {} request rules; merge some", kMaxHttpRules));
    parts_.push_back({"network.http", rules.emplace_back(node).describe().str(), node.place()});
  }
  policy_.network.http.add_policy(std::move(rules));
}

void Stack::apply_limits(const yaml::Node& limits) {
  limits.allow_only({"memory", "cpus", "pids", "call_timeout"});
  for (const yaml::Node& node : limits.members()) {
    policy_.limits.set(node.key(), node.text_or("none"), node.place());
    note("limits." + node.key(), node, false);
  }
}

}  // namespace box::policy
