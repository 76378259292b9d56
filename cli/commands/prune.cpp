#include <fmt/format.h>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "sandbox/manage/pruner.hpp"

namespace box::cli {
namespace {

int prune(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  const bool dry_run = options.has("dry-run");
  bool found_any = false;
  sandbox::Pruner pruner(dry_run, [&](std::string_view kind, const std::string& name) {
    found_any = true;
    print(fmt::format("{} {} {}\n", dry_run ? "would remove" : "removed", kind, printable(name)));
  });
  if (const auto typed = options.one("logs-older-than"))
    pruner.remove_logs(duration_from(*typed, "--logs-older-than"));
  const auto backend = launcher::backend_for(config::Settings::load().engine_for(options));
  pruner.remove_leftovers(*backend);
  pruner.remove_images(*backend, options.has("all-images"));
  if (!found_any) say("there is nothing to remove");
  return 0;
}

}  // namespace

Subcommand prune_command() {
  return {.name = "prune",
          .synopsis = "[options]",
          .summary = "Remove leftovers, and images that a newer recipe has replaced",
          .options = {{"all-images", "", "also our current images, unless one is in use"},
                      {"logs-older-than", "DURATION",
                       "also logs that ended this long ago, such as 30d"},
                      {"dry-run", "", "only say what would go"},
                      config::run_option("engine")},
          .run = prune};
}

}  // namespace box::cli
