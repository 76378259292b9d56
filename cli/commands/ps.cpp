#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/time.hpp"
#include "base/text/units.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

constexpr Option kEndedToo{.name = "all", .help = "ended ones too", .letter = 'a'};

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
  const json::Tree start = json::parse_tree(run.start);
  json::OrderedTree line{{"id", run.id}, {"state", run.state()}};
  for (const std::string key : {"server", "policies", "network"})
    line[key] = json::at(start, "/" + key);
  line["workspace"] =
      run.workspace().empty() ? json::OrderedTree() : json::OrderedTree(run.workspace());
  line["started"] = json::at(start, "/time");
  line["age"] = static_cast<int64_t>(age_in_seconds(run));
  line["calls"] = run.calls;
  line["denials"] = run.denials;
  return {json::serialize(line)};
}

int ps(const Invocation& given) {
  const bool as_lines = given.options.has(kJsonOption);
  auto rows = sandbox::list_sandboxes(given.options.has(kEndedToo), as_lines ? as_json : as_row);
  if (as_lines) {
    for (const Strings& row : rows) print(row[0] + "\n");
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
          .options = {kEndedToo, kJsonOption},
          .run = ps};
}

}  // namespace box::cli
