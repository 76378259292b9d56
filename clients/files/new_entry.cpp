#include "clients/files/new_entry.hpp"

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "base/text/digest.hpp"
#include "config/settings.hpp"
#include "history/recorder.hpp"
#include "launcher/placement.hpp"
#include "profiles/host_server.hpp"
#include "profiles/known_server.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/server_image.hpp"
#include "sandbox/plan/user_defaults.hpp"

namespace box::clients {
namespace {

using config::Invocation;
using config::kRun;

Path own_workspace(const sandbox::Plan& plan) {
  const profiles::Server& server = plan.spec.server;
  // Two publishers' servers can have one name.
  const std::string suffix =
      server.typed == plan.name ? "" : "-" + sha256_hex(server.identity).substr(0, 8);
  return data_folder() / "workspaces" / (plan.name + suffix);
}

// Without the init there is no gate, and a server that is gated only by default could never start.
void fall_back_to_bridge_network(Invocation& invocation, const launcher::BackendFactory& backends) {
  const sandbox::Plan plan = sandbox::Plan::from(invocation);
  if (!plan.policy.network.gated()) return;
  try {
    launcher::Placement::choose(plan.spec, backends(plan.engine)->facts(),
                                {.digests = {plan.spec.digest}});
  } catch (const launcher::NoGate& no_gate) {
    const policy::NetworkAccess& network = plan.policy.network;
    if (!network.chosen_by.empty() || !network.allow.empty() || !plan.published.empty()) throw;
    say(std::string("warning: ") + no_gate.what() + ", your LAN included, and this entry uses it");
    invocation.options.add(kRun.network, "bridge");
  } catch (const Failure& failure) {
    say(std::string("warning: ") + failure.what());
  }
}

// A client starts its servers in another folder than this one, and with a shorter PATH.
void anchor_host_command(Invocation& invocation) {
  if (!invocation.operands[0].starts_with(profiles::kHostScheme)) return;
  Invocation in_any_workspace = invocation;
  in_any_workspace.options = invocation.options.only(
      {kRun.env, kRun.name, kRun.secret, kRun.optional_secret, kRun.secret_for, kRun.unsafe_mount});
  const sandbox::Plan plan = sandbox::Plan::from(in_any_workspace);
  invocation.operands[0] = std::string(profiles::kHostScheme) + plan.spec.command.at(0);
  invocation.args = plan.spec.args;
  if (!invocation.options.has(kRun.name)) invocation.options.add(kRun.name, plan.name);
}

void add_tracking(Invocation& invocation) {
  const sandbox::Plan plan = sandbox::Plan::from(invocation);
  const auto known = profiles::KnownServer::find(plan.spec.server.identity);
  if (invocation.options.has(kRun.track) || plan.tracking ||
      !(known ? known->edits_files : plan.spec.server.edits_files) ||
      (plan.spec.workspace() != nullptr && plan.spec.workspace()->read_only))
    return;
  const std::string note =
      invocation.options.has(kRun.workspace) ? why_not_tracked(plan.workspace) : "";
  note.empty() ? invocation.options.add(kRun.track) : say(note);
}

Strings proxy_variables() {
  Strings names{"NO_PROXY", "no_proxy"};
  for (const char* name : {"HTTPS_PROXY", "https_proxy"}) {
    if (contains(environment(name), "@")) {
      say(std::string(name) +
          " holds a password, so it is left out; add it to this entry's \"env\"");
    } else {
      names.emplace_back(name);
    }
  }
  return names;
}

void add_needed_variables(const Invocation& server, const sandbox::Plan& plan, Strings& named) {
  Strings variables = server.options.all(kRun.env);
  for (const config::Secret& secret : plan.secrets) variables.push_back(secret.variable());
  for (const auto& file : {server.origin, server.user_defaults}) {
    if (!file) continue;
    for (const auto& [name, place] : file->variables) variables.push_back(name);
  }
  for (const std::string& name : variables) {
    if (!name.empty() && !contains(name, "=") && !has(named, name)) named.push_back(name);
  }
}

}  // namespace

std::string why_not_tracked(const Path& workspace) {
  if (workspace.empty() || !is_directory(status_of(workspace))) return "";
  try {
    const std::string problem =
        history::why_untrackable(workspace, config::Settings::load().history);
    return problem.empty() ? "" : "it gets no --track, and so no undo, as " + problem;
  } catch (const Failure&) {
    return "";  // Its launch says what is wrong with the folder.
  }
}

ClientEntry own_entry(const std::string& name, const Strings& arguments, const Strings& server_args,
                      Strings variables) {
  ClientEntry entry{.name = name, .command = lasting_path_of(own_executable()), .args = arguments};
  if (!server_args.empty()) entry.args.emplace_back("--");
  append(entry.args, server_args);
  if (!environment("MCP_BOX_HOME").empty()) entry.env["MCP_BOX_HOME"] = state_folder();
  append(variables, {"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST",
                     "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS",
                     "DOCKER_TLS_VERIFY", "CONTAINER_HOST", "CONTAINER_CONNECTION"});
  for (const std::string& variable : variables) {
    if (const std::string value = environment(variable.c_str()); !value.empty())
      entry.env[variable] = value;
  }
  return entry;
}

ClientEntry entry_for(Invocation given, const launcher::BackendFactory& backends) {
  const bool is_project = given.options.has(config::kFileOption);
  const bool serves = given.operands.empty();
  if (!is_project) {
    given = sandbox::named_server(given);
    anchor_host_command(given);
    const bool is_remote = profiles::RemoteUrl::is_meant_by(given.operands[0]);
    const config::Options options = sandbox::with_user_defaults(given).options;
    if (!is_remote && !options.has(kRun.workspace) && !options.has(kRun.workspace_from_client))
      given.options.add(kRun.workspace, own_workspace(sandbox::Plan::from(given)));
    fall_back_to_bridge_network(given, backends);
    add_tracking(given);
  }
  std::string name = serves ? "mcp-box" : given.operands[0];
  Strings named;
  bool uses_proxy = false;
  for (const Invocation& server :
       is_project ? sandbox::project_servers(given, given.operands) : std::vector{given}) {
    const sandbox::Plan plan = sandbox::Plan::from(server);
    if (plan.spec.exec && !serves)
      throw UsageError("a client needs a server, and these arguments are a plain command");
    add_needed_variables(sandbox::with_user_defaults(server), plan, named);
    sandbox::remember_source_of(server.operands[0]);
    uses_proxy = uses_proxy || plan.web_proxy;
    if (!is_project) name = plan.name;
  }
  Strings arguments{serves ? "serve" : "run"};
  append(arguments, given.operands);
  append(arguments, given.options.to_arguments());
  ClientEntry entry =
      own_entry(name, arguments, given.args, uses_proxy ? proxy_variables() : Strings());
  entry.forwarded = std::move(named);
  return entry;
}

}  // namespace box::clients
