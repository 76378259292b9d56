#include "sandbox/plan/user_defaults.hpp"

#include <algorithm>

#include "config/settings.hpp"
#include "profiles/host_server.hpp"
#include "profiles/remote_url.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {

using config::kRun;

config::Invocation with_user_defaults(config::Invocation invocation) {
  if (invocation.user_defaults) return invocation;
  invocation.user_defaults =
      std::make_shared<config::ProjectServer>(config::Settings::load().defaults);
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
  const policy::Stack own =
      stack_policies(options.all(kRun.policy), workspace, invocation.origin.get());
  for (const policy::Stack::Part& part : own.parts()) {
    const PolicyOption* same = policy_option_for(part.key);
    if (same != nullptr && !same->adds_up && !part.origin.starts_with("dev:"))
      options.remove_defaults(same->option);
  }
  const std::string server = invocation.operands.empty() ? "" : invocation.operands[0];
  const config::OptionTable need_gate{kRun.allow_host, kRun.add_host, kRun.allow_private,
                                      kRun.secret_for, kRun.secret_in};
  const auto is_own = [&](const config::Option& option) { return !options.own(option).empty(); };
  const std::string network = options.one(kRun.network).value_or("");
  if (has({"none", "bridge"}, network) &&
      (std::ranges::any_of(need_gate, is_own) || profiles::RemoteUrl::is_meant_by(server) ||
       !own.policy().network.allow.empty()))
    options.remove_defaults(kRun.network);
  if (options.has(kRun.network) ? network == "bridge"
                                : own.policy().network.mode == policy::NetworkMode::bridge) {
    for (const config::Option& option : need_gate) options.remove_defaults(option);
  }
  if (server.starts_with(profiles::kHostScheme)) options.remove_defaults(kRun.writable);
  if (options.own(kRun.user) == Strings{"image"}) options.remove_defaults(kRun.data);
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
