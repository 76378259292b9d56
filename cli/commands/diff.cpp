#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/history_options.hpp"
#include "cli/pager.hpp"
#include "history/patch.hpp"

namespace box::cli {
namespace {

constexpr Option kStat{"stat", "", "only list the files, with their counts of lines"};

std::string coloured(std::string_view patch) {
  std::string text;
  for (const std::string& line : split(patch, '\n')) {
    const char* code = line.starts_with("diff ") ? "1"
                       : line.starts_with('+')   ? "32"
                       : line.starts_with('-')   ? "31"
                       : line.starts_with("@@")  ? "36"
                                                 : nullptr;
    text += code != nullptr ? fmt::format("\x1b[{}m{}\x1b[0m\n", code, line) : line + "\n";
  }
  return text;
}

void print_patches(history::Store& store, const history::Changes& changes) {
  const bool is_terminal = stdout_columns() != 0;
  const bool takes_colour = stdout_takes_colour();
  const Pager pager;
  for (const history::Change& change : changes) {
    const std::string text = history::Patch::of(store, change, is_terminal).text;
    print(takes_colour ? coloured(text) : text);
  }
}

void print_counts(history::Store& store, const history::Changes& changes, bool as_json) {
  std::vector<Strings> rows;
  size_t added = 0;
  size_t removed = 0;
  for (const history::Change& change : changes) {
    const auto patch = history::Patch::of(store, change, false);
    const history::Version& before = change.before;
    const history::Version& after = change.after;
    added += patch.added_lines;
    removed += patch.removed_lines;
    const bool has_new_mode = change.kind() == "changed" && before.mode != after.mode;
    rows.push_back({std::string(change.kind()), change.shown_path(),
                    patch.remark.empty()
                        ? fmt::format("+{} -{}", patch.added_lines, patch.removed_lines)
                        : std::string(patch.remark),
                    has_new_mode ? fmt::format("mode {:o} to {:o}", before.mode, after.mode) : ""});
    if (!as_json) continue;
    print_json({{"path", change.shown_path()},
                {"change", change.kind()},
                {"added_lines", patch.added_lines},
                {"removed_lines", patch.removed_lines},
                {"kept", before.is_kept() && after.is_kept()}});
  }
  if (as_json) return;
  print(format_table(rows));
  print(fmt::format("{} path(s), {} line(s) added, {} removed\n", changes.size(), added, removed));
}

int diff(const Invocation& given) {
  const sandbox::TrackedRun found = find_tracked_run(given, false);
  const history::Changes changes = history::worth_listing(history::net_changes(found.steps));
  if (changes.empty()) {
    say("no tracked file was changed");
  } else if (given.options.has(kStat) || given.options.has(kJsonOption)) {
    print_counts(*found.store, changes, given.options.has(kJsonOption));
  } else {
    print_patches(*found.store, changes);
  }
  for (const Strings& sentences : {found.notes, found.describe_left_out()}) {
    for (const std::string& sentence : sentences) say(sentence);
  }
  return 0;
}

}  // namespace

Subcommand diff_command() {
  return {.name = "diff",
          .synopsis = "[ID] [--call SEQ] [options]",
          .summary = "Show what a run or a call changed in a workspace, under --track",
          .options = {kCallOption, kStat, kBetweenOption, kHistoryWorkspace, kJsonOption},
          .max_operands = 1,
          .run = diff};
}

}  // namespace box::cli
