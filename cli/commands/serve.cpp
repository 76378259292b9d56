#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "config/project.hpp"
#include "sandbox/plan/project_lock.hpp"
#include "sandbox/plan/project_servers.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::cli {
namespace {

int serve(const Invocation& given) {
  const StdioModeGuard stdio_mode;
  const BackgroundStderr background_stderr;
  Strings names;
  std::vector<sandbox::Plan> plans;
  sandbox::ServeOptions options{.always_modern = given.options.has("always-modern")};
  try {
    if (given.options.has("lazy") && given.options.has("no-lazy"))
      throw UsageError("--lazy and --no-lazy can't both hold; keep one");
    options.patience = duration_from(given.options.one("wait").value_or("10s"), "--wait");
    config::Options base;
    base.add(config::run_option("lazy"), "true");
    std::vector<Invocation> servers = sandbox::project_servers(given, given.operands, base);
    const auto lock = sandbox::lock_for(servers[0]);
    for (Invocation& server : servers) {
      if (given.options.has("no-lazy")) server.options.remove("lazy");
      sandbox::Plan plan = sandbox::locked_plan(server, lock);
      plan.spec.label = server.origin->name + ": ";
      if (plan.spec.exec || server.options.has("dry-run")) {
        say(plan.spec.label + "left out, as it is a plain command or a dry run");
        continue;
      }
      names.push_back(server.origin->name);
      plans.push_back(std::move(plan));
    }
    if (plans.empty()) throw UsageError("there is no server to serve; add one to the project file");
  } catch (const std::exception& error) {
    say(error.what());
    sandbox::turn_client_away(error.what());
    return exit_status_of(error);
  }
  raise_descriptor_limit();
  Loop loop;
  return sandbox::run_serve_session(loop, names, std::move(plans), options);
}

}  // namespace

Subcommand serve_command() {
  using config::run_option;
  return {.name = "serve",
          .synopsis = "[-f FILE] [NAME...] [options]",
          .summary = "Run a project file's servers as one, each in its own sandbox",
          .options = {sandbox::kDefaultFileOption,
                      sandbox::kTrustOption,
                      {"lazy", "", "start each server on its first call (the default)"},
                      {"no-lazy", "", "start every server at once"},
                      run_option("idle"),
                      run_option("restart"),
                      {"wait", "DURATION", "how long a list waits for a slow server (default 10s)"},
                      {"always-modern", "", "offer 2026-07-28 even if every server is older"},
                      run_option("policy"),
                      run_option("engine"),
                      run_option("transport")},
          .max_operands = kAnyNumber,
          .started_by_clients = true,
          .run = serve};
}

}  // namespace box::cli
