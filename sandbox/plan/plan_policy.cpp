#include "sandbox/plan/plan_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "profiles/known_server.hpp"
#include "sandbox/plan/plan_keys.hpp"
#include "sandbox/plan/policies.hpp"
#include "sandbox/plan/user_defaults.hpp"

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

void apply_network_flags(policy::NetworkAccess& network, const config::Options& options) {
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
}

void check_network(const policy::NetworkAccess& network, const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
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

void add_origins_of_options(Plan& plan, const config::Options& options) {
  for (const auto& [option, value, place, is_default] : options.given()) {
    const PolicyOption* same = policy_option_for(option.name);
    if (same == nullptr) continue;
    if (!same->adds_up)
      std::erase_if(plan.origins, [&](const auto& part) { return part.key == same->key; });
    // A host may be given as a URL, with a password in it.
    plan.origins.push_back(
        {std::string(same->key),
         option == kRun.allow_host ? policy::HostRule::parse(value, "").str() : value,
         place.empty() ? option.flag() : place});
  }
}

void enforce_floor(Plan& plan, const config::Options& options) {
  Strings replaced = plan.floor->enforce(plan.policy);
  if (plan.floor->workspace().read_only && !has(replaced, "workspace.mode") &&
      options.one(kRun.workspace_mode) == "rw")
    replaced.emplace_back("workspace.mode");
  for (const policy::Stack::Part& part : plan.origins) {
    if (has(replaced, part.key) && !part.origin.starts_with("dev:")) {
      plan.warnings.push_back(fmt::format("{} overrules {}: {}, from {}", kFloorFile, part.key,
                                          part.value, part.origin));
    }
  }
  std::erase_if(plan.origins, [&](const auto& part) { return has(replaced, part.key); });
  for (policy::Stack::Part part : plan.floor->parts()) {
    part.origin += " (floor)";
    plan.origins.push_back(std::move(part));
  }
  if (plan.floor->needs_init() && options.one(kRun.transport) == "attach") {
    throw UsageError(fmt::format(
        "--transport: attach has no init, which {} needs to protect paths; drop it", kFloorFile));
  }
}

void stack_with_options(Plan& plan, const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
  const launcher::Spec& spec = plan.spec;
  const policy::Stack stack = stack_policies_of(invocation, plan.workspace);
  plan.origins = stack.parts();
  plan.policy_names = stack.names();
  plan.policy_files = stack.files();
  policy::Policy& policy = plan.policy = stack.policy();
  policy.tools.reading_tools = spec.server.reading_tools;
  apply_tool_flags(policy.tools, options);
  reconcile_default_policies(plan, invocation);
  apply_network_flags(policy.network, options);
  policy.network.settle_mode(spec.server.network);
  // The user's default hosts add to a server's reach, and don't take the web from one that has it.
  if (spec.server.network == NetworkMode::any_public && policy.network.chosen_by.empty() &&
      !policy.network.allow.empty() && !names_own_hosts(invocation, plan.workspace))
    policy.network.mode = NetworkMode::any_public;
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
  add_origins_of_options(plan, options);
}

}  // namespace

void add_policy(Plan& plan, const config::Invocation& invocation) {
  launcher::Spec& spec = plan.spec;
  if (spec.exec && (invocation.asks_for(kRun.allow_tool) || invocation.asks_for(kRun.deny_tool) ||
                    invocation.asks_for(kRun.ask_tool))) {
    throw UsageError("a plain command has no tools to allow or deny; drop the tool options");
  }
  stack_with_options(plan, invocation);
  check_network(plan.policy.network, invocation);
  if (plan.floor) enforce_floor(plan, invocation.options);
  spec.memory = plan.policy.limits.memory;
  spec.cpus = plan.policy.limits.cpus;
  spec.pids = plan.policy.limits.pids;
}

Plan plan_of_policies(const Strings& references) {
  config::Invocation invocation;
  for (const std::string& reference : references) invocation.options.add(kRun.policy, reference);
  invocation = with_user_defaults(invocation);
  drop_contradicted_defaults(invocation, {});
  Plan plan{.floor = read_floor()};
  stack_with_options(plan, invocation);
  if (plan.floor) enforce_floor(plan, invocation.options);
  return plan;
}

}  // namespace box::sandbox
