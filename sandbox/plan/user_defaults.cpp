#include "sandbox/plan/user_defaults.hpp"

#include <algorithm>

#include "config/settings.hpp"
#include "profiles/host_server.hpp"
#include "profiles/remote_url.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using config::kRun;
using policy::NetworkMode;

config::OptionTable options_of_gate() {
  return {kRun.allow_host, kRun.add_host, kRun.allow_private, kRun.secret_for, kRun.secret_in};
}

policy::Stack own_policies(const config::Invocation& invocation, const Path& workspace) {
  return stack_policies(invocation.options.all(kRun.policy), workspace, invocation.origin.get());
}

bool asks_for_bridge(const config::Options& options, const policy::Policy& own) {
  const Strings typed = options.own(kRun.network);
  return typed.empty() ? own.network.mode == NetworkMode::bridge : typed.back() == "bridge";
}

}  // namespace

config::Invocation with_user_defaults(config::Invocation invocation) {
  if (invocation.user_defaults) return invocation;
  invocation.user_defaults =
      std::make_shared<config::ProjectServer>(config::Settings::load().read_defaults());
  config::Options options = invocation.user_defaults->options;
  // A project's lock records these, and must come out the same for everyone who shares it.
  for (const config::Option& option : {kRun.node, kRun.python, kRun.with}) {
    if (invocation.origin) options.remove(option);
  }
  options.overlay(invocation.options);
  invocation.options = std::move(options);
  return invocation;
}

void drop_contradicted_defaults(config::Invocation& invocation, const Path& workspace) {
  config::Options& options = invocation.options;
  if (std::ranges::none_of(options.given(), &config::Options::Given::is_default)) return;
  const policy::Stack own = own_policies(invocation, workspace);
  for (const policy::Stack::Part& part : own.parts()) {
    const PolicyOption* same = policy_option_for(part.key);
    if (same != nullptr && !same->adds_up && !part.origin.starts_with("dev:"))
      options.remove_defaults(same->option);
  }
  if (options.one(kRun.network) != "ask" && names_own_hosts(invocation, workspace))
    options.remove_defaults(kRun.network);
  for (const config::Option& option : options_of_gate()) {
    if (asks_for_bridge(options, own.policy())) options.remove_defaults(option);
  }
  if (!invocation.operands.empty() && invocation.operands[0].starts_with(profiles::kHostScheme))
    options.remove_defaults(kRun.writable);
  if (options.own(kRun.user) == Strings{"image"}) options.remove_defaults(kRun.data);
}

void reconcile_default_policies(Plan& plan, const config::Invocation& invocation) {
  plan.default_paths = invocation.user_defaults->options.all(kRun.hide);
  if (invocation.user_defaults->policies.empty()) return;
  const policy::Stack users = stack_policies({}, plan.workspace, invocation.user_defaults.get());
  for (const policy::Stack::Part& part : users.parts()) {
    const auto is_it = [&](const auto& other) {
      return other.key == part.key && other.origin == part.origin;
    };
    if (has({"workspace.hide", "workspace.protect"}, part.key) &&
        !part.origin.starts_with("dev:") && std::ranges::none_of(plan.origins, is_it))
      plan.origins.push_back(part);
  }
  for (const auto list : {&policy::Workspace::hide, &policy::Workspace::protect}) {
    for (const std::string& path : users.policy().workspace.*list) {
      if (has(default_policy().workspace.*list, path)) continue;
      plan.default_paths.push_back(path);
      if (!has(plan.policy.workspace.*list, path)) (plan.policy.workspace.*list).push_back(path);
    }
  }
  const policy::Policy own = own_policies(invocation, plan.workspace).policy();
  policy::NetworkAccess& network = plan.policy.network;
  const auto forget = [&](std::string_view key) {
    std::erase_if(plan.origins, [&](const auto& part) { return part.key == key; });
  };
  if (own.network.chosen_by.empty() && network.mode != NetworkMode::ask &&
      names_own_hosts(invocation, plan.workspace)) {
    network.chosen_by.clear();
    forget("network.mode");
  }
  if (asks_for_bridge(invocation.options, own) && own.network.allow.empty()) {
    network.allow.clear();
    forget("network.allow");
  }
}

bool names_own_hosts(const config::Invocation& invocation, const Path& workspace) {
  const auto is_own = [&](const config::Option& option) {
    return !invocation.options.own(option).empty();
  };
  return std::ranges::any_of(options_of_gate(), is_own) ||
         std::ranges::any_of(invocation.operands, profiles::RemoteUrl::is_meant_by) ||
         !own_policies(invocation, workspace).policy().network.allow.empty();
}

std::string place_of_default(const config::Invocation& invocation, std::string_view error) {
  const std::string_view first = error.substr(0, error.find_first_of(": "));
  const std::string_view name = first.starts_with("--") ? first.substr(2) : first;
  for (const config::Options::Given& given : invocation.options.given()) {
    if (given.option.name == name && invocation.options.own(given.option).empty())
      return given.place;
  }
  return "";
}

}  // namespace box::sandbox
