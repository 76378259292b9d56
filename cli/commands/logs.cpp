#include "cli/commands/logs.hpp"

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"

namespace box::cli {
namespace {

LogChoice choose_logs(const Strings& operands) {
  LogChoice logs{audit::Store(state_folder()), operands.empty() ? "" : operands[0]};
  if (contains(logs.typed, "/") || logs.typed.ends_with(".jsonl")) {
    logs.paths = {user_path(logs.typed, "logs").string()};
    if (!std::filesystem::is_regular_file(logs.paths[0]))
      throw UsageError(logs.typed + " is not a file; name a log, or a sandbox's id");
    return logs;
  }
  for (const std::string& id :
       logs.typed.empty() ? logs.store.ids() : Strings{logs.store.resolve(logs.typed)}) {
    logs.paths.push_back(logs.store.path_of(id));
  }
  return logs;
}

int logs(const Invocation& invocation) {
  const config::Options& options = invocation.options;
  const bool verifying = options.has("verify") || options.has("expect");
  const int views = (verifying ? 1 : 0) + (options.has("summary") ? 1 : 0) +
                    (options.has("html") ? 1 : 0) +
                    (options.has("follow") || options.has("tail") ? 1 : 0);
  if (views > 1)
    throw UsageError("choose one of --verify, --summary, --html, and --follow or --tail");
  const LogChoice chosen = choose_logs(invocation.operands);
  if (chosen.paths.empty() && !options.has("follow"))
    say("there are no logs in " + chosen.store.folder().string() + " yet");
  if (verifying) return verify_logs(chosen, options);
  if (options.has("summary")) return show_summary(chosen, options);
  return options.has("html") ? write_html(chosen, options) : show_lines(chosen, options);
}

}  // namespace

Subcommand logs_command() {
  using enum config::Option::Use;
  return {
      .name = "logs",
      .synopsis = "[ID | FILE] [options]",
      .summary = "Show, sum up or verify what one sandbox did, or all",
      .options = {{"tool", "GLOB", "only these tools", repeated},
                  {"host", "GLOB", "only connections to these hosts, and their calls", repeated},
                  {"event", "NAME", "only these kinds of record", repeated},
                  {"denied", "", "only denials"},
                  {"errors", "", "only what failed"},
                  {"since", "WHEN", "from a time ago (2h), a date, or an RFC 3339 time"},
                  {"until", "WHEN", "up to one of those"},
                  {"grep", "TEXT", "only what mentions this, in any case"},
                  {"tail", "N", "only the last N", once, 'n'},
                  {"follow", "", "go on with new records and sandboxes", once, 'f'},
                  {"verbose", "", "show whole arguments and reasons, and every event", once, 'v'},
                  {"summary", "", "totals by tool, host and rule"},
                  {"html", "FILE", "write one self-contained page"},
                  {"verify", "", "check each log's chain, and print its head"},
                  {"expect", "HEAD", "verify against a head that was kept elsewhere"},
                  kJsonOption},
      .max_operands = 1,
      .run = logs};
}

}  // namespace box::cli
