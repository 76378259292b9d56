#include "base/console.hpp"
#include "base/error.hpp"
#include "cli/farewell.hpp"
#include "cli/session.hpp"

namespace box::cli {
namespace {

int dry_run(const Plan& plan) {
  const Words arguments =
      launcher::run_arguments(plan.spec, launcher::place(plan.spec, plan.spec.server.image));
  print(shell_line(launcher::Engine::find().command(arguments).words) + "\n");
  return 0;
}

int run(const Invocation& invocation) {
  if (invocation.options.has("dry-run")) return dry_run(Plan::from(invocation));
  const StdioModeGuard stdio_mode;
  const BackgroundStderr background_stderr;
  Loop loop;
  std::optional<Sandbox> sandbox;
  bool exec = false;
  try {
    exec = is_exec(invocation, profiles::Server::named(invocation.operands[0]));
    sandbox.emplace(loop, Plan::from(invocation));
  } catch (const std::exception& error) {
    // A client shows an error reply, but hides stderr.
    say(error.what());
    if (!exec) turn_client_away(error.what());
    return exit_status_of(error);
  }
  return exec ? run_exec_session(loop, *sandbox) : run_mcp_session(loop, *sandbox);
}

}  // namespace

Subcommand run_command() {
  return {.name = "run",
          .synopsis = "SERVER [options] [-- ARGS...]",
          .summary = "Run a server in a sandbox; SERVER is a built-in one or docker://IMAGE",
          .options = config::run_options(),
          .min_operands = 1,
          .max_operands = 1,
          .takes_args = true,
          .run = run};
}

}  // namespace box::cli
