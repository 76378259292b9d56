#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/plan/run_plans.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::cli {
namespace {

constexpr Option kLazyByDefault{kRun.lazy.name, "",
                                "start each server on its first call (the default)"};
constexpr Option kNoLazy{"no-lazy", "", "start every server at once"};
constexpr Option kListWait{"wait", "DURATION",
                           "how long a list waits for a slow server (default 10s)"};
constexpr Option kAlwaysModern{"always-modern", "",
                               "offer 2026-07-28 even if every server is older"};

int serve(const Invocation& given) {
  const StdioModeRestorer stdio_mode;
  const BackgroundStderr background_stderr;
  sandbox::ServePlan served;
  sandbox::ServeOptions options{.always_modern = given.options.has(kAlwaysModern)};
  try {
    if (given.options.has(kLazyByDefault) && given.options.has(kNoLazy))
      throw UsageError("--lazy and --no-lazy can't both hold; keep one");
    options.patience = duration_from(given.options.one(kListWait).value_or("10s"), "--wait");
    served = sandbox::plan_serve(given, given.options.has(kNoLazy));
  } catch (const std::exception& error) {
    say(error.what());
    return sandbox::turn_client_away(error.what(), exit_status_of(error));
  }
  raise_descriptor_limit();
  Loop loop;
  return sandbox::run_serve_session(loop, served.names, std::move(served.plans), options);
}

}  // namespace

Subcommand serve_command() {
  return {.name = "serve",
          .synopsis = "[-f FILE] [NAME...] [options]",
          .summary = "Run a project file's servers as one, each in its own sandbox",
          .options = {config::kDefaultFileOption, config::kTrustOption, kLazyByDefault, kNoLazy,
                      kRun.idle, kRun.restart, kListWait, kAlwaysModern, kRun.policy, kRun.engine,
                      kRun.transport},
          .max_operands = kAnyNumber,
          .started_by_clients = true,
          .run = serve};
}

}  // namespace box::cli
