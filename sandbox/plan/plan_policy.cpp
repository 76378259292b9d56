#include "sandbox/plan/plan_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "profiles/known_server.hpp"
#include "sandbox/plan/plan_keys.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using config::kRun;
using policy::NetworkMode;

constexpr size_t kMaxPorts = 100;

void apply_tool_flags(policy::ToolAccess& tools, const config::Options& options) {
  if (options.has(kRun.allow_tool))
    tools.allow_only(policy::split_patterns(options.all(kRun.allow_tool)));
  for (const config::Option& option : {kRun.deny_tool, kRun.ask_tool}) {
    for (const std::string& value : options.all(option)) {
      const Strings patterns = policy::split_patterns({value});
      if (patterns.empty()) throw UsageError(option.flag() + ": the pattern is empty; name a tool");
      option == kRun.deny_tool ? tools.deny(patterns) : tools.ask(patterns);
    }
  }
}

void apply_network_flags(policy::NetworkAccess& network, const config::Invocation& invocation,
                         NetworkMode servers_default) {
  const config::Options& options = invocation.options;
  for (const std::string& host : options.all(kRun.allow_host)) {
    network.allow.push_back(policy::HostRule::parse(host, "--allow-host"));
  }
  network.keys = key_bindings_in(options);
  for (const policy::KeyBinding& key : network.keys) {
    if (std::ranges::count(network.allow, key.host) == 0) network.allow.push_back(key.host);
  }
  for (const std::string& entry : options.all(kRun.add_host)) network.add_host(entry, "--add-host");
  if (options.has(kRun.allow_private)) network.allow_private = true;
  if (const auto mode = options.one(kRun.network)) {
    network.mode = policy::parse_network(*mode, "--network");
    network.chosen_by = "-n " + *mode;
  }
  network.settle_mode(servers_default);
  // `none` is stricter than any allow list, so it may override one from a policy or a project's
  // defaults. The bridge network is looser, so it may not.
  const auto given = [&](const config::Option& option) {
    return network.mode == NetworkMode::none ? invocation.asks_for(option) : options.has(option);
  };
  if ((!network.gated() && given(kRun.secret_for)) ||
      (network.mode == NetworkMode::bridge && !network.http.hosts().empty())) {
    throw UsageError(
        fmt::format("the network {} has no gate, which --secret-for and network.http need; drop "
                    "those, or use -n allowlist",
                    policy::name_of(network.mode)));
  }
  const bool flagged = given(kRun.allow_host) || given(kRun.add_host) || given(kRun.allow_private);
  if ((!network.gated() && flagged) ||
      (network.mode == NetworkMode::bridge && !network.allow.empty())) {
    throw UsageError(
        fmt::format("the network {} has no gate, so it can't keep to an allow list, --add-host or "
                    "--allow-private; drop those, or use -n allowlist",
                    policy::name_of(network.mode)));
  }
  if (network.ports().size() > kMaxPorts) {
    throw UsageError(
        fmt::format("the allowed hosts have more than the limit of {} different ports; allow fewer",
                    kMaxPorts));
  }
}

}  // namespace

void add_policy(Plan& plan, const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
  launcher::Spec& spec = plan.spec;
  if (spec.exec && (invocation.asks_for(kRun.allow_tool) || invocation.asks_for(kRun.deny_tool) ||
                    invocation.asks_for(kRun.ask_tool))) {
    throw UsageError("a plain command has no tools to allow or deny; drop the tool options");
  }
  const policy::Stack stack =
      stack_policies(options.all(kRun.policy), plan.workspace, invocation.origin.get());
  plan.policy_names = stack.names();
  plan.policy_files = stack.files();
  policy::Policy& policy = plan.policy = stack.policy();
  policy.tools.reading_tools = spec.server.reading_tools;
  apply_tool_flags(policy.tools, options);
  apply_network_flags(policy.network, invocation, spec.server.network);
  if (const auto known = profiles::KnownServer::find(spec.server.identity)) {
    for (const std::string& host : known->ignored_hosts)
      policy.network.ignored.push_back(policy::HostRule::parse(host, "ignored-hosts"));
  }
  append(policy.workspace.hide, options.all(kRun.hide));
  if (options.has(kRun.git)) policy.workspace.git_read_only = options.choice(kRun.git) == 0;
  for (const config::Option& limit : {kRun.memory, kRun.cpus, kRun.pids}) {
    if (const auto value = options.one(limit))
      policy.limits.set(std::string(limit.name), *value, limit.flag());
  }
  spec.memory = policy.limits.memory;
  spec.cpus = policy.limits.cpus;
  spec.pids = policy.limits.pids;
}

}  // namespace box::sandbox
