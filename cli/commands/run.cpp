#include <optional>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/plan/run_plans.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::cli {
namespace {

int run(const Invocation& given) {
  const StdioModeRestorer stdio_mode;
  const BackgroundStderr background_stderr;
  Loop loop;
  std::optional<sandbox::Sandbox> sandbox;
  // The flags decide this until the project file has been read.
  bool has_client = sandbox::has_client({.options = given.options});
  Invocation server;
  const auto plan_for = [&](const Path& client_root) {
    server.client_root = client_root;
    return sandbox::Plan::from(server, sandbox::Plan::Purpose::run, sandbox::lock_for(server));
  };
  try {
    server = sandbox::named_server(given);
    has_client = sandbox::has_client(server);
    if (server.options.has(kRun.dry_run)) {
      print(shell_line(sandbox::dry_run_command(server, launcher::backend_for)) + "\n");
      return 0;
    }
    sandbox.emplace(loop, plan_for(""), launcher::backend_for);
  } catch (const std::exception& error) {
    // A client shows an error reply, but hides stderr.
    say(error.what());
    const int status = exit_status_of(error);
    return has_client ? sandbox::turn_client_away(error.what(), status) : status;
  }
  if (has_client && sandbox->spec().lacks_project)
    return sandbox::run_project_session(loop, *sandbox, plan_for);
  return has_client ? sandbox::run_mcp_session(loop, *sandbox)
                    : sandbox::run_exec_session(loop, *sandbox);
}

}  // namespace

Subcommand run_command() {
  config::OptionTable options(kRun.all().begin(), kRun.all().end());
  options.insert(options.end(), {config::kFileOption, config::kTrustOption});
  return {
      .name = "run",
      .synopsis = "SERVER [options] [-- ARGS...]",
      .summary = "Run a built-in, npx://, uvx://, docker://, host:// or https:// server in a box",
      .options = options,
      .min_operands = 1,
      .max_operands = 1,
      .takes_args = true,
      .started_by_clients = true,
      .run = run};
}

}  // namespace box::cli
