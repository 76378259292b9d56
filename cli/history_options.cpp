#include "cli/history_options.hpp"

#include <fmt/format.h>

#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/units.hpp"

namespace box::cli {

sandbox::TrackedRun find_tracked_run(const Invocation& given, bool will_write) {
  const Options& options = given.options;
  const auto typed = options.one(kCallOption);
  const auto call = typed ? parse_count(*typed) : std::nullopt;
  if (typed && !call)
    throw UsageError("--call: '" + *typed + "' is not a number; 'mcp-box logs' shows each call's");
  if (call && options.has(kBetweenOption))
    throw UsageError("--between is for a whole run; drop it, or --call");
  const auto workspace = options.path(kHistoryWorkspace);
  auto found =
      sandbox::TrackedRun::find({.typed = given.operands.empty() ? "" : given.operands[0],
                                 .workspace = workspace ? follow_links(*workspace).end : Path(),
                                 .call = call,
                                 .takes_between = options.has(kBetweenOption),
                                 .will_write = will_write});
  say(fmt::format("{}{}, in {}", call ? fmt::format("call {} of ", *call) : "", found.run.id,
                  found.store->workspace().string()));
  return found;
}

}  // namespace box::cli
