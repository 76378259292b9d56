#include <algorithm>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"
#include "cli/commands/build.hpp"
#include "cli/subcommand.hpp"
#include "clients/files/new_entry.hpp"
#include "config/client_table.hpp"
#include "config/project.hpp"
#include "launcher/docker/placement.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/project_servers.hpp"

namespace box::cli {
namespace {

constexpr const char* kNotAServer =
    "a client needs a server, and these arguments are a plain command";

Strings arguments_for(const char* command, const Invocation& invocation) {
  Strings arguments{command};
  append(arguments, invocation.operands);
  append(arguments, invocation.options.to_arguments());
  if (!invocation.args.empty()) arguments.emplace_back("--");
  append(arguments, invocation.args);
  return arguments;
}

Path own_workspace(const sandbox::Plan& plan) {
  const profiles::Server& server = plan.spec.server;
  // Two publishers' servers can have one name.
  const std::string suffix =
      server.typed == plan.name ? "" : "-" + sha256_hex(server.identity).substr(0, 8);
  return data_folder() / "workspaces" / (plan.name + suffix);
}

// An entry that could never start would help nobody.
void fall_back_to_bridge(Invocation& invocation) {
  const sandbox::Plan plan = sandbox::Plan::from(invocation);
  if (!plan.policy.network.gated()) return;
  try {
    launcher::Placement::choose(plan.spec,
                                launcher::FactFinder::ask(launcher::Engine::find(plan.engine)),
                                {.digests = {plan.spec.digest}});
  } catch (const launcher::NoGate& no_gate) {
    if (plan.policy.network.mode_was_chosen || !plan.policy.network.allow.empty()) throw;
    say(std::string("warning: ") + no_gate.what() + ", your LAN included, and this entry uses it");
    invocation.options.add(config::run_option("network"), "bridge");
  } catch (const Failure& failure) {
    say(std::string("warning: ") + failure.what());
  }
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

void name_needed_variables(const Invocation& server, const sandbox::Plan& plan, Strings& named) {
  Strings variables = server.options.all("env");
  for (const config::Secret& secret : plan.secrets) variables.push_back(secret.variable());
  if (server.origin) {
    for (const auto& [name, place] : server.origin->variables) variables.push_back(name);
  }
  for (const std::string& name : variables) {
    if (name.empty() || contains(name, "=") || has(named, name)) continue;
    named.push_back(name);
    say("clients pass few variables on; add " + name + " to this entry's \"env\"");
  }
}

// One of its servers by name, or all of them as one.
clients::ClientEntry project_entry(const Invocation& given) {
  const bool serves = given.operands.empty();
  Strings of_serve;
  for (const config::Option& option : serve_command().options) of_serve.emplace_back(option.name);
  if (serves &&
      (given.options.to_arguments(of_serve) != given.options.to_arguments() || !given.args.empty()))
    throw UsageError("these options are for one server; name it, or put them in the project file");
  Strings named;
  bool uses_proxy = false;
  for (const Invocation& server : sandbox::project_servers(given, given.operands)) {
    const sandbox::Plan plan = sandbox::Plan::from(server);
    if (plan.spec.exec && !serves) throw UsageError(kNotAServer);
    name_needed_variables(server, plan, named);
    remember_source_of(server.operands[0]);
    uses_proxy = uses_proxy || plan.web_proxy;
  }
  return clients::own_entry(serves ? "mcp-box" : given.operands[0],
                            arguments_for(serves ? "serve" : "run", given),
                            uses_proxy ? proxy_variables() : Strings());
}

clients::ClientEntry server_entry(const Invocation& given) {
  if (given.operands.empty()) throw UsageError("name a SERVER, or a project file with -f FILE");
  Invocation invocation = sandbox::named_server(given);
  if (!invocation.options.has("workspace")) {
    invocation.options.add(config::run_option("workspace"),
                           own_workspace(sandbox::Plan::from(invocation)));
  }
  fall_back_to_bridge(invocation);
  const sandbox::Plan plan = sandbox::Plan::from(invocation);
  if (plan.spec.exec) throw UsageError(kNotAServer);
  Strings named;
  name_needed_variables(invocation, plan, named);
  remember_source_of(invocation.operands[0]);
  return clients::own_entry(plan.name, arguments_for("run", invocation),
                            plan.web_proxy ? proxy_variables() : Strings());
}

int print_config(const Invocation& given) {
  const auto named = given.options.one("client");
  const config::Client& client = config::client_named(named.value_or("claude-code"));
  Invocation run = given;
  run.options.remove("client");
  const clients::ClientEntry entry =
      run.options.has("file") ? project_entry(run) : server_entry(run);
  print(clients::document_for(client, entry));
  if (!named) return 0;
  say(fmt::format("merge this into ~/{}{}{}", client.user_file,
                  client.project_file.empty() ? "" : " or a project's ", client.project_file));
  if (client.name == "claude-code")
    write_stderr("Or run:\n" + printable(clients::claude_command(entry)) + "\n");
  return 0;
}

}  // namespace

Subcommand config_command() {
  Subcommand command = run_command();
  command.name = "config";
  command.summary = "Print the entry that puts a server into a client's config";
  command.synopsis = "SERVER [options] [-- ARGS...] | -f FILE [NAME] [options]";
  command.min_operands = 0;
  command.options.insert(
      command.options.begin(),
      {"client", "NAME", "print it in this client's shape, such as vscode, codex or zed"});
  command.started_by_clients = false;
  command.run = print_config;
  std::erase_if(command.options, [](const config::Option& option) {
    return option.name == "exec" || option.name == "dry-run";
  });
  return command;
}

}  // namespace box::cli
