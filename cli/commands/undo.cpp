#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/history_options.hpp"
#include "history/undo.hpp"

namespace box::cli {
namespace {

constexpr Option kWriteUndo{"write", "",
                            "restore the files; without this, only show what would be"};

// `outcome` has no value if nothing was written.
void print_undo(const history::UndoPlan& plan, const std::optional<history::UndoOutcome>& outcome,
                bool as_json) {
  std::vector<Strings> rows;
  const auto add = [&](const std::string& action, const std::string& path,
                       const std::string& reason) {
    rows.push_back({action, path, reason});
    if (!as_json) return;
    json::OrderedTree line{{"action", action}, {"path", path}, {"reason", reason}};
    if (outcome) line["undo"] = outcome->id;
    print_json(line);
  };
  for (const history::Change& change : history::worth_listing(plan.changes())) {
    if (outcome && outcome->failures.contains(change.path)) continue;
    const bool removes = !change.after.exists();
    add(outcome ? (removes ? "removed" : "restored") : (removes ? "would remove" : "would restore"),
        change.shown_path(),
        plan.restores.at(change.path).is_partial ? "only as far as a version that no call wrote"
                                                 : "");
  }
  for (const auto& [path, reason] : plan.left_alone) add("left alone", path, reason);
  if (outcome) {
    for (const auto& [path, reason] : outcome->failures) add("failed", path, reason);
  }
  if (!as_json) print(format_table(rows));
}

int undo(const Invocation& given) {
  const bool writes = given.options.has(kWriteUndo);
  const sandbox::TrackedRun found = find_tracked_run(given, writes);
  const auto plan = history::UndoPlan::of(*found.store, found.steps, found.run.max_file);
  std::optional<history::UndoOutcome> outcome;
  if (writes && !plan.restores.empty())
    outcome = history::carry_out(*found.store, plan, found.run.max_file);
  print_undo(plan, outcome, given.options.has(kJsonOption));
  for (const std::string& note : found.notes) say(note);
  for (const std::string& sentence : found.describe_left_out()) say(sentence);
  if (!outcome) {
    say(plan.restores.empty() ? "there is nothing to undo"
                              : "nothing was changed; --write does this");
    return 0;
  }
  say(fmt::format("to take this back, run: mcp-box undo {} --write", outcome->id));
  if (outcome->failures.empty()) return 0;
  say("some paths were not restored, but nothing is lost; mend the cause, and run this again");
  return kFailureStatus;
}

}  // namespace

Subcommand undo_command() {
  return {.name = "undo",
          .synopsis = "[ID] [--call SEQ] [--write] [options]",
          .summary = "Take back what a run or a call changed in a workspace, under --track",
          .options = {kCallOption, kWriteUndo, kBetweenOption, kHistoryWorkspace, kJsonOption},
          .max_operands = 1,
          .run = undo};
}

}  // namespace box::cli
