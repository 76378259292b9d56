#include <algorithm>

#include "base/console.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/paths.hpp"
#include "cli/plan.hpp"
#include "config/client_entry.hpp"
#include "launcher/placement.hpp"

namespace box::cli {
namespace {

Path own_workspace(const Plan& plan) {
  const profiles::Server& server = plan.spec.server;
  // Two publishers' servers can have one name.
  const std::string suffix =
      server.typed == plan.name ? "" : "-" + sha256_hex(server.identity).substr(0, 8);
  return data_folder() / "workspaces" / (plan.name + suffix);
}

// An entry that could never start would help nobody.
void fall_back_to_bridge(Invocation& invocation) {
  const Plan plan = Plan::from(invocation);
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

Words proxy_variables() {
  Words names{"NO_PROXY", "no_proxy"};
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

int print_config(const Invocation& given) {
  Invocation invocation = given;
  if (!invocation.options.has("workspace")) {
    invocation.options.add(config::run_option("workspace"), own_workspace(Plan::from(invocation)));
  }
  fall_back_to_bridge(invocation);
  const Plan plan = Plan::from(invocation);
  if (plan.spec.exec)
    throw UsageError("a client needs a server, and these arguments are a plain command");
  Words variables = invocation.options.all("env");
  for (const config::Secret& secret : plan.secrets) variables.push_back(secret.variable());
  for (const std::string& name : variables) {
    if (name.empty() || contains(name, "=")) continue;
    say("clients pass few variables on; add " + name + " to this entry's \"env\"");
  }
  Words arguments{"run", plan.spec.server.typed};
  append(arguments, invocation.options.to_arguments());
  if (!invocation.args.empty()) arguments.emplace_back("--");
  append(arguments, invocation.args);
  print(config::client_entry(plan.name, arguments, plan.web_proxy ? proxy_variables() : Words()));
  return 0;
}

}  // namespace

Subcommand config_command() {
  Subcommand command = run_command();
  command.name = "config";
  command.summary = "Print the entry that puts a server into a client's .mcp.json";
  command.started_by_clients = false;
  command.run = print_config;
  std::erase_if(command.options, [](const config::Option& option) {
    return option.name == "exec" || option.name == "dry-run";
  });
  return command;
}

}  // namespace box::cli
