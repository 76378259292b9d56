#include <fmt/format.h>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "config/settings.hpp"
#include "sandbox/manage/pruner.hpp"

namespace box::cli {
namespace {

constexpr Option kAllImages{"all-images", "", "also our current images, unless one is in use"};
constexpr Option kOldLogs{"logs-older-than", "DURATION",
                          "also logs that ended this long ago, such as 30d"};
constexpr Option kOnlySay{"dry-run", "", "only say what would go"};

int prune(const Invocation& given) {
  const Options& options = given.options;
  const bool dry_run = options.has(kOnlySay);
  bool found_any = false;
  sandbox::Pruner pruner(dry_run, [&](std::string_view kind, const std::string& name) {
    found_any = true;
    print(fmt::format("{} {} {}\n", dry_run ? "would remove" : "removed", kind, printable(name)));
  });
  if (const auto typed = options.one(kOldLogs))
    pruner.remove_logs(duration_from(*typed, kOldLogs.flag()));
  const auto backend = launcher::backend_for(config::Settings::load().engine_for(options));
  pruner.remove_leftovers(*backend);
  pruner.remove_images(*backend, options.has(kAllImages));
  if (!found_any) say("there is nothing to remove");
  return 0;
}

}  // namespace

Subcommand prune_command() {
  return {.name = "prune",
          .synopsis = "[options]",
          .summary = "Remove leftovers, and images that a newer recipe has replaced",
          .options = {kAllImages, kOldLogs, kOnlySay, kRun.engine},
          .run = prune};
}

}  // namespace box::cli
