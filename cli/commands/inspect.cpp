#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json/object.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "sandbox/manage/grants.hpp"
#include "sandbox/manage/status.hpp"

namespace box::cli {
namespace {

using launcher::Protection;

json::Object without_envelope(const std::string& record) {
  json::Object fields;
  for (const auto& [key, value] : json::View(record).items()) {
    if (!has({"v", "seq", "sandbox", "event", "prev"}, key.text())) fields.add(key.text(), value);
  }
  return fields;
}

// This is not a tree, so that the records' members stay as the log spells them.
json::Object describe(const audit::Overview& run) {
  json::Object all;
  all.text("id", run.id)
      .text("state", run.state())
      .number("calls", run.calls)
      .number("denials", run.denials);
  for (const std::string* record : {&run.start, &run.client, &run.launch, &run.exit, &run.stop}) {
    if (!record->empty())
      all.object(json::View(*record)["event"].text(), without_envelope(*record));
  }
  const policy::Grants grants = sandbox::grants_in_force(json::View(run.start));
  return all.object("grants",
                    json::Object()
                        .texts("allow", strings_of(grants.allow, &policy::HostRule::str))
                        .texts("never", strings_of(grants.never, &policy::HostRule::str)));
}

// Adds a row for each value, under its dotted path, and one for each object in a list.
void flatten(const std::string& path, json::View value, std::vector<Strings>& rows) {
  if (path == "start.origins") return;  // They have a table of their own.
  Strings words;
  for (const auto& [key, part] : value.items()) {
    if (key) {
      flatten(path.empty() ? key.text() : path + "." + key.text(), part, rows);
    } else if (part.is_object()) {
      rows.push_back({path, std::string(part.raw())});
    } else {
      words.push_back(part.plain());
    }
  }
  if (!words.empty()) rows.push_back({path, shell_line(words)});
  if (!value.is_object() && !value.is_array())
    rows.push_back({path, value.is_null() ? "none" : value.plain()});
}

int inspect(const Invocation& given) {
  const auto [run, protections] =
      sandbox::inspect_sandbox(given.operands[0], launcher::backend_for);
  json::Object all = describe(run);
  if (given.options.has(kJsonOption)) {
    auto checks = json::OrderedTree::array();
    for (const Protection& each : protections) {
      checks.push_back({{"name", each.name},
                        {"holds", each.holds()},
                        {"wanted", each.wanted},
                        {"found", each.found}});
    }
    print(all.raw("protections", json::serialize(checks)).str() + "\n");
  } else {
    std::vector<Strings> rows;
    flatten("", json::View(all.str()), rows);
    print(format_table(rows));
    rows = {{}, {"RULE", "FROM", "VALUE"}};
    for (const auto& [position, origin] : json::View(run.start)["origins"].items())
      rows.push_back({origin["key"].text(), origin["from"].text(), origin["value"].text()});
    if (rows.size() > 2) print(format_table(rows));
    rows = {{}, {"CHECK", "PROTECTION", "THE ENGINE REPORTS"}};
    for (const Protection& each : protections) {
      rows.push_back({each.holds() ? "ok" : "FAILED", each.name,
                      each.holds() ? each.found : each.found + ", not " + each.wanted});
    }
    if (!protections.empty()) print(format_table(rows));
  }
  return std::ranges::all_of(protections, &Protection::holds) ? 0 : 1;
}

}  // namespace

Subcommand inspect_command() {
  return {.name = "inspect",
          .synopsis = "ID [--json]",
          .summary = "Show a sandbox's spec and policy, and check a live one with the engine",
          .options = {kJsonOption},
          .min_operands = 1,
          .max_operands = 1,
          .run = inspect};
}

}  // namespace box::cli
