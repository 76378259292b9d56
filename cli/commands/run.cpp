#include "base/error.hpp"
#include "base/os/console.hpp"
#include "cli/subcommand.hpp"
#include "launcher/docker/run_command.hpp"
#include "launcher/mounts/guarded_mounts.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::cli {
namespace {

int dry_run(sandbox::Plan plan) {
  if (!plan.refusal.empty()) throw Failure(plan.refusal);
  plan.spec.locked.reset();  // No image is looked at.
  plan.spec.mounts = launcher::guarded_mounts(plan.spec, plan.warnings);
  const auto engine = launcher::Engine::find(plan.engine);
  launcher::EngineFacts facts{.podman = engine.program().filename() == "podman"};
  try {
    facts = launcher::FactFinder::ask(engine);
  } catch (const Failure& failure) {
    say(std::string("assuming a plain local engine, as ") + failure.what());
  }
  const launcher::Image image{.id = plan.spec.server.image, .digests = {plan.spec.digest}};
  const auto placement = launcher::Placement::choose(plan.spec, facts, image);
  print(shell_line(launcher::run_command(engine, plan.spec, placement).words) + "\n");
  return 0;
}

int run(const Invocation& given) {
  const StdioModeGuard stdio_mode;
  const BackgroundStderr background_stderr;
  Loop loop;
  std::optional<sandbox::Sandbox> sandbox;
  bool exec = given.options.has("exec");
  bool dry = given.options.has("dry-run");
  try {
    const Invocation invocation = sandbox::named_server(given);
    dry = invocation.options.has("dry-run");
    exec = invocation.args.empty()
               ? invocation.options.has("exec")
               : sandbox::is_exec(invocation, profiles::Server::named(invocation.operands[0]));
    sandbox::Plan plan = sandbox::locked_plan(invocation, sandbox::lock_for(invocation));
    if (dry) return dry_run(std::move(plan));
    sandbox.emplace(loop, std::move(plan), launcher::backend_for);
  } catch (const std::exception& error) {
    // A client shows an error reply, but hides stderr.
    say(error.what());
    if (!exec && !dry) sandbox::turn_client_away(error.what());
    return exit_status_of(error);
  }
  return exec ? sandbox::run_exec_session(loop, *sandbox)
              : sandbox::run_mcp_session(loop, *sandbox);
}

}  // namespace

Subcommand run_command() {
  config::OptionTable options = config::run_options();
  options.insert(options.end(), {sandbox::kFileOption, sandbox::kTrustOption});
  return {.name = "run",
          .synopsis = "SERVER [options] [-- ARGS...]",
          .summary =
              "Run a built-in server, npx://PACKAGE, uvx://PACKAGE or docker://IMAGE in a sandbox",
          .options = options,
          .min_operands = 1,
          .max_operands = 1,
          .takes_args = true,
          .started_by_clients = true,
          .run = run};
}

}  // namespace box::cli
