// The part of a plan that says what the sandbox may do.

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "launcher/mounts/certificates.hpp"
#include "launcher/mounts/mount_guard.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using policy::Network;

constexpr size_t kMaxPorts = 100;

void apply_tool_flags(policy::ToolAccess& tools, const config::Options& options) {
  if (options.has("allow-tool"))
    tools.allow_only(policy::split_patterns(options.all("allow-tool")));
  for (const std::string flag : {"deny-tool", "ask-tool"}) {
    for (const std::string& value : options.all(flag)) {
      const Strings patterns = policy::split_patterns({value});
      if (patterns.empty()) throw UsageError("--" + flag + ": the pattern is empty; name a tool");
      flag == "deny-tool" ? tools.deny(patterns) : tools.ask(patterns);
    }
  }
}

void apply_network_flags(policy::NetworkAccess& network, const Invocation& invocation,
                         Network servers_default) {
  const config::Options& options = invocation.options;
  for (const std::string& host : options.all("allow-host")) {
    network.allow.push_back(policy::HostRule::parse(host, "--allow-host"));
  }
  for (const std::string& entry : options.all("add-host")) network.fix_address(entry, "--add-host");
  if (options.has("allow-private")) network.allow_private = true;
  if (const auto mode = options.one("network")) {
    network.mode = policy::parse_network(*mode, "--network");
    network.mode_was_chosen = true;
  }
  network.settle_mode(servers_default);
  // No network is stricter than any policy's list, and the bridge looser.
  const auto given = [&](std::string_view option) {
    return network.mode == Network::none ? is_asked_of_this_server(invocation, option)
                                         : options.has(option);
  };
  const bool flagged = given("allow-host") || given("add-host") || given("allow-private");
  if ((!network.gated() && flagged) ||
      (network.mode == Network::bridge && !network.allow.empty())) {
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

void Plan::add_policy(const Invocation& invocation, const config::Settings& settings) {
  const config::Options& options = invocation.options;
  const auto asked = [&](std::string_view option) {
    return is_asked_of_this_server(invocation, option);
  };
  if (spec.exec && (asked("allow-tool") || asked("deny-tool") || asked("ask-tool"))) {
    throw UsageError("a plain command has no tools to allow or deny; drop the tool options");
  }
  const policy::Stack stack =
      stack_policies(options.all("policy"), workspace, invocation.origin.get());
  policy = stack.policy();
  policy_names = stack.names();
  policy_files = stack.files();
  policy.tools.reading = spec.server.reading_tools;
  apply_tool_flags(policy.tools, options);
  apply_network_flags(policy.network, invocation, spec.server.network);
  append(policy.workspace.hide, options.all("hide"));
  if (options.has("git"))
    policy.workspace.git_read_only = choice_of(options, "git", {"ro", "rw"}) == 0;
  for (const std::string key : {"memory", "cpus", "pids"}) {
    if (const auto value = options.one(key)) policy.limits.set(key, *value, "--" + key);
  }

  spec.memory = policy.limits.memory;
  spec.cpus = policy.limits.cpus;
  spec.pids = policy.limits.pids;
  spec.bridge = policy.network.mode == Network::bridge;
  spec.gate_ports = policy.network.ports();
  if (policy.network.gated()) {
    web_proxy = proxy::WebProxy::from_environment();
    if (!spec.exec) append(spec.args, spec.server.gate_args);
  }
  const auto ca_cert = options.one("ca-cert");
  const Path certificates = ca_cert ? user_path(*ca_cert, "--ca-cert") : settings.ca_cert;
  if (!certificates.empty() && policy.network.mode != Network::none) {
    launcher::refuse_planted_link(certificates, workspace, "--ca-cert");
    spec.certificates = launcher::trusted_certificates(certificates);
    spec.needs_certificates = ca_cert.has_value();
  }
}

}  // namespace box::sandbox
