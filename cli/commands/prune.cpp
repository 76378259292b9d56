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
constexpr Option kOldHistory{
    "history-older-than", "DURATION",
    "also what --track kept of runs this old, or with 0s of all that have ended"};
constexpr Option kOnlySay{"dry-run", "", "only say what would go"};

int prune(const Invocation& given) {
  const Options& options = given.options;
  const bool dry_run = options.has(kOnlySay);
  bool found_any = false;
  sandbox::Pruner pruner(dry_run, [&](std::string_view kind, const std::string& name) {
    found_any = true;
    print(fmt::format("{} {} {}\n", dry_run ? "would remove" : "removed", kind, printable(name)));
  });
  const auto settings = config::Settings::load();
  const auto age = options.one(kOldHistory);
  const auto older_than =
      age ? std::optional(duration_from(*age, kOldHistory.flag())) : std::nullopt;
  if (const auto typed = options.one(kOldLogs))
    pruner.remove_logs(duration_from(*typed, kOldLogs.flag()));
  for (const std::string& problem : pruner.trim_history(settings.history, older_than))
    say("warning: " + problem);
  const auto backend = launcher::backend_for(settings.engine_for(options));
  pruner.remove_leftovers(*backend);
  pruner.remove_images(*backend, options.has(kAllImages));
  if (!found_any) say("there is nothing to remove");
  return 0;
}

}  // namespace

Subcommand prune_command() {
  return {.name = "prune",
          .synopsis = "[options]",
          .summary = "Remove leftovers and replaced images, and trim the history",
          .options = {kAllImages, kOldLogs, kOldHistory, kOnlySay, kRun.engine},
          .run = prune};
}

}  // namespace box::cli
