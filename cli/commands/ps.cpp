#include <algorithm>

#include "base/json/object.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/time.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

double age_in_seconds(const audit::Overview& run) {
  const auto started = parse_timestamp(json::View(run.start)["time"].text());
  return std::max(
      0.0, std::chrono::duration<double>(wall_time() - started.value_or(wall_time())).count());
}

Strings as_row(const audit::Overview& run) {
  const json::View start(run.start);
  const std::string workspace = run.workspace();
  return {run.id,
          start["server"].text(),
          join(start["policies"].texts(), ","),
          start["network"].text(),
          workspace.empty() ? "-" : workspace,
          format_milliseconds(1000 * std::max(1.0, age_in_seconds(run))),
          std::to_string(run.calls),
          std::to_string(run.denials),
          std::string(run.state())};
}

Strings as_json(const audit::Overview& run) {
  const json::View start(run.start);
  json::Object line;
  line.text("id", run.id).text("state", run.state());
  for (const char* key : {"server", "policies", "network"}) line.sanitized(key, start[key]);
  const std::string workspace = run.workspace();
  workspace.empty() ? line.raw("workspace", "null") : line.text("workspace", workspace);
  line.sanitized("started", start["time"]).number("age", static_cast<int64_t>(age_in_seconds(run)));
  return {line.number("calls", run.calls).number("denials", run.denials).str() + "\n"};
}

int ps(const Invocation& invocation) {
  const bool json = invocation.options.has("json");
  std::vector<Strings> rows =
      sandbox::list_sandboxes(invocation.options.has("all"), json ? as_json : as_row);
  if (json) {
    for (const Strings& row : rows) print(row[0]);
    return 0;
  }
  rows.insert(rows.begin(), Strings{"ID", "SERVER", "POLICY", "NETWORK", "WORKSPACE", "AGE",
                                    "CALLS", "DENIALS", "STATE"});
  print(format_table(rows));
  return 0;
}

}  // namespace

Subcommand ps_command() {
  return {.name = "ps",
          .synopsis = "[options]",
          .summary = "List the live sandboxes",
          .options = {{.name = "all", .help = "ended ones too", .letter = 'a'}, kJsonOption},
          .run = ps};
}

}  // namespace box::cli
