#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "cli/subcommand.hpp"
#include "clients/wrap/lost_logins.hpp"
#include "clients/wrap/wrap_files.hpp"
#include "config/client_table.hpp"
#include "sandbox/manage/start_trial.hpp"

namespace box::cli {
namespace {

constexpr Option kWrapClient{"client", "NAME",
                             "find this client's files, such as claude-code, cursor or vscode"};
constexpr Option kAllClients{"all", "", "find the files of every client on this machine"};
constexpr Option kRemote{"remote", "", "also take the entries that have a URL, or use mcp-remote"};
constexpr Option kWrite{"write", "",
                        "try each server in its box and change the file, not only show the diff"};
constexpr Option kNoBuild{"no-build", "", "with --write, build no image and try no server"};
constexpr Option kUndo{"undo", "", "restore the entries, and keep other edits"};

using Action = clients::WrapRequest::Action;
using clients::EntryReport;
using FileReports = std::vector<std::pair<Path, std::vector<EntryReport>>>;

void print_rewrite(const Path& file, const clients::FileRewrite& rewrite, Action action) {
  if (rewrite.has_changes())
    print(fmt::format("--- {0}\n+++ {0}\n{1}", printable(file.native()), rewrite.diff()));
  for (const EntryReport& entry : rewrite.report()) say(entry.name + ": " + entry.outcome);
  if (!rewrite.has_changes()) {
    return say(fmt::format("nothing to change in {}{}", file.string(),
                           rewrite.has_entries() ? "" : ", which names no server"));
  }
  if (action != Action::undo && !config::project_folder_of(file).empty() &&
      rewrite.names_this_machine())
    say("these entries now have paths of this machine. Before you commit them, put mcp-box on your "
        "PATH, and check the diff for others");
  if (action == Action::show) say("nothing was written; add --write for that");
}

std::string state_text(const EntryReport& entry, Action action) {
  if (entry.state == EntryReport::State::failed) return "failed, left alone";
  if (entry.state == EntryReport::State::left_alone) return "left alone";
  if (const auto count = entry.tool_count)
    return fmt::format("boxed, {} tool{}", *count, *count == 1 ? "" : "s");
  if (action == Action::show) return "to be boxed";
  return action == Action::write && !entry.is_disabled ? "boxed, blocked" : "boxed, not tried";
}

// Each place that a server can reach, each key and each thing to do, has a line of its own.
void print_summary(const FileReports& files, Action action) {
  std::vector<Strings> rows{{"FILE", "SERVER", "STATE", "CAN REACH", "KEYS", "TO DO"}};
  bool has_boxed = false;
  bool has_keys = false;
  for (const auto& [file, entries] : files) {
    for (const EntryReport& entry : entries) {
      has_boxed = has_boxed || entry.state == EntryReport::State::boxed;
      const size_t first = rows.size();
      rows.resize(
          first + std::max({entry.reach.size(), entry.keys.size(), entry.notes.size(), size_t{1}}),
          Strings(6));
      rows[first] = {&entry == entries.data() ? file.string() : "",
                     entry.name,
                     state_text(entry, action),
                     "-",
                     "-",
                     "nothing"};
      for (size_t at = 0; at < entry.reach.size(); ++at) rows[first + at][3] = entry.reach[at];
      for (size_t at = 0; at < entry.keys.size(); ++at) rows[first + at][4] = entry.keys[at];
      has_keys = has_keys || !entry.keys.empty();
      for (size_t at = 0; at < entry.notes.size(); ++at) rows[first + at][5] = entry.notes[at];
    }
  }
  if (rows.size() == 1) return;
  for (Strings& row : rows) {
    if (!has_keys) row.erase(row.begin() + 4);
    if (files.size() == 1) row.erase(row.begin());
  }
  if (const Strings tokens = clients::tokens_in_environment(); has_boxed && !tokens.empty()) {
    say(fmt::format("a box inherits no variable, such as your {}; --secret NAME passes one on",
                    join(tokens, ", ")));
  }
  print("\n" + format_table(rows));
}

Action action_in(const Options& options) {
  if (!options.has(kWrite)) return options.has(kUndo) ? Action::undo : Action::show;
  if (options.has(kUndo)) throw UsageError("--write and --undo can't both hold; keep one");
  return options.has(kNoBuild) ? Action::write_untried : Action::write;
}

int wrap(const Invocation& given) {
  clients::WrapRequest request{.action = action_in(given.options),
                               .client = given.options.one(kWrapClient),
                               .all_clients = given.options.has(kAllClients),
                               .takes_remote = given.options.has(kRemote)};
  if (request.client) config::client_named(*request.client);
  if (request.all_clients && (request.client || !given.operands.empty()))
    throw UsageError("--all takes every client's files; drop it, or drop FILE and --client");
  if (!given.operands.empty()) request.file = tidy(user_path(given.operands[0], "FILE"));
  for (const std::string& typed : given.options.all(kRun.policy)) {
    const std::string policy = kRun.policy.anchored(typed);
    request.policies.push_back(policy.starts_with('/') ? tidy(policy) : policy);
  }
  FileReports reports;
  request.on_rewrite = [&](const Path& file, const clients::FileRewrite& rewrite) {
    print_rewrite(file, rewrite, request.action);
    reports.emplace_back(file, rewrite.report());
  };
  request.on_written = [](const Path& file, const Path& backup) {
    say(fmt::format("wrote {}; restart the client. The old file is {}", file.string(),
                    backup.string()));
  };
  const bool all_passed = clients::wrap_files(
      request, launcher::backend_for,
      [](const sandbox::Plan& plan) { return sandbox::try_start(plan, launcher::backend_for); });
  if (request.action != Action::undo) print_summary(reports, request.action);
  return all_passed ? 0 : kFailureStatus;
}

}  // namespace

Subcommand wrap_command() {
  Option policy = kRun.policy;
  policy.help = "give every entry this policy";
  return {.name = "wrap",
          .synopsis = "[FILE] [--write | --undo] [options]",
          .summary = "Put the servers in a client's config into sandboxes",
          .options = {kWrapClient, kAllClients, kRemote, policy, kWrite, kNoBuild, kUndo},
          .max_operands = 1,
          .run = wrap};
}

}  // namespace box::cli
