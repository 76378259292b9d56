#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <nlohmann/json.hpp>

#include "audit/events.hpp"
#include "audit/read/verify.hpp"
#include "audit/view/html_page.hpp"
#include "audit/view/listing.hpp"
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/paths.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/pager.hpp"
#include "cli/subcommand.hpp"
#include "policy/tool_access.hpp"

namespace box::cli {
namespace {

using enum Option::Use;

constexpr Option kAllRuns{"all-runs", "", "every run of each name, and not only the newest"};
constexpr Option kRunsFolder{"workspace", "DIR", "only runs whose workspace or project is in DIR",
                             once, 'w'};
constexpr Option kTool{"tool", "GLOB", "only these tools", repeated};
constexpr Option kHost{"host", "GLOB", "only connections to these hosts, and their calls",
                       repeated};
constexpr Option kEvent{"event", "NAME", "only these kinds of record", repeated};
constexpr Option kDenied{"denied", "", "only denials"};
constexpr Option kErrors{"errors", "", "only what failed"};
constexpr Option kSince{"since", "WHEN", "from a time ago (2h), a date, or an RFC 3339 time"};
constexpr Option kUntil{"until", "WHEN", "up to one of those"};
constexpr Option kGrep{"grep", "TEXT", "only what mentions this, in any case"};
constexpr Option kTail{"tail", "N", "only the last N", once, 'n'};
constexpr Option kFollow{"follow", "", "go on with new records and sandboxes", once, 'f'};
constexpr Option kVerbose{"verbose", "", "show whole arguments and reasons, and every event", once,
                          'v'};
constexpr Option kSummary{"summary", "", "totals by tool, file, host and rule"};
constexpr Option kGroupBy{
    .name = "by",
    .value = "server|name",
    .help = "add up totals for each server (the default), or each entry's name",
    .choices = "server name"};
constexpr Option kHtml{"html", "FILE", "write one self-contained page"};
constexpr Option kVerify{"verify", "", "check each log's chain, and print its head"};
constexpr Option kExpect{"expect", "HEAD", "verify against a head that was kept elsewhere"};

constexpr int kFollowIntervalMs = 200;

audit::Filter::NameTest name_test(const Strings& values) {
  if (values.empty()) return nullptr;
  const Strings patterns = policy::split_patterns(values);
  return [globs = std::vector<policy::Glob>(patterns.begin(), patterns.end())](
             const std::string& name) { return policy::first_match(globs, name) != nullptr; };
}

std::string moment(const Options& options, const Option& option) {
  const auto typed = options.one(option);
  if (!typed) return "";
  if (const auto ago = parse_duration(*typed)) return format_timestamp(wall_time() - *ago);
  // Up to a date takes in that day.
  if (const auto time = parse_moment(*typed, option == kUntil)) return format_timestamp(*time);
  throw UsageError(
      fmt::format("{}: '{}' is not a time; write 2h, 2026-01-31 or 2026-01-31T14:05:00Z",
                  option.flag(), *typed));
}

audit::Filter filter_from(const Options& options) {
  const Strings known(audit::event::kAll.begin(), audit::event::kAll.end());
  const Strings events = policy::split_patterns(options.all(kEvent));
  for (const std::string& event : events) {
    if (!has(known, event))
      throw UsageError("--event: unknown event '" + event + "'; " + suggest(event, known));
  }

  return {.tool = name_test(options.all(kTool)),
          .host = name_test(strings_of(options.all(kHost), lower)),
          .events = events,
          .denied = options.has(kDenied),
          .errors = options.has(kErrors),
          .text = lower(options.one(kGrep).value_or("")),
          .since = moment(options, kSince),
          .until = moment(options, kUntil)};
}

// Returns false as soon as our reader has left.
bool wait_a_moment() {
  pollfd reader{.fd = STDOUT_FILENO};
  return ::poll(&reader, 1, kFollowIntervalMs) <= 0;
}

void show_lines(const audit::LogChoice& logs, const Options& options) {
  const auto tail = options.one(kTail);
  const auto count = tail ? parse_count(*tail) : std::nullopt;
  if (tail && !count) throw UsageError("--tail: '" + *tail + "' is not a number of lines");
  const bool verbose = options.has(kVerbose);
  audit::Listing listing{
      .filter = filter_from(options),
      .style = {.verbose = verbose, .every_event = verbose || options.has(kEvent)},
      .tail = count,
      .wait = options.has(kFollow) ? wait_a_moment : nullptr,
      .print = print,
      .warn = say};
  if (!options.has(kJsonOption)) listing.view.emplace(stdout_columns(), stdout_takes_colour());
  std::optional<Pager> pager;
  if (!listing.wait) pager.emplace();
  audit::show_listing(logs, std::move(listing));
}

void print_totals_as_json(const audit::Summary::Table& table) {
  for (const Strings& row : table.rows) {
    json::OrderedTree line{{"kind", table.kind}};
    for (size_t at = 0; at < row.size(); ++at) {
      json::OrderedTree& cell = line[table.columns[at]];
      if (at < table.text_columns) {
        cell = row[at];
      } else if (json::OrderedTree::accept(row[at])) {
        cell = json::OrderedTree::parse(row[at]);
      }
    }
    print_json(line);
  }
}

void print_totals(audit::Summary::Table table) {
  if (table.rows.empty()) return;
  for (std::string& column : table.columns) column = replace_all(column, "_", " ");
  table.rows.insert(table.rows.begin(), table.columns);
  for (Strings& row : table.rows) row.insert(row.begin(), "");
  print(fmt::format("{}\n{}\n", table.title, format_table(table.rows)));
}

int verify_logs(const Strings& paths, const Options& options) {
  constexpr std::array kStates{"whole", "live", "unfinished", "DAMAGED"};
  const std::string expected = lower(options.one(kExpect).value_or(""));
  if (options.has(kExpect) && (expected.size() != 64 || !is_hex(expected)))
    throw UsageError("--expect: a head is 64 hex digits, as 'run' and 'logs --verify' print it");
  const auto found = audit::Verification::of(paths, expected);
  std::vector<Strings> rows;
  for (const audit::ChainReport& log : found.logs) {
    const bool bad = log.state == audit::ChainReport::State::damaged;
    const std::string state = kStates[static_cast<size_t>(log.state)];
    json::OrderedTree line{{"id", log.id}, {"state", lower(state)}, {"records", log.records}};
    if (bad) line["line"] = log.bad_line;
    line[bad ? "problem" : "head"] = bad ? log.problem : log.head;
    if (log.expected_at > 0) line["expected_at"] = log.expected_at;
    if (options.has(kJsonOption)) print_json(line);
    rows.push_back(
        {log.id, state, fmt::format("{} records", log.records),
         bad ? fmt::format("line {}: {}", log.bad_line, log.problem) : "head " + log.head,
         log.expected_at > 0 ? fmt::format("as expected up to line {}", log.expected_at) : ""});
  }
  if (!options.has(kJsonOption)) print(format_table(rows));
  if (found.lacks_expected)
    say("no line has the expected hash: the log was changed or cut short, or is another");
  return found.damaged || found.lacks_expected ? 1 : 0;
}

int logs(const Invocation& given) {
  const Options& options = given.options;
  const bool verifies = options.has(kVerify) || options.has(kExpect);
  const bool tails = options.has(kFollow) || options.has(kTail);
  if (verifies + tails + options.has(kSummary) + options.has(kHtml) > 1)
    throw UsageError("choose one of --verify, --summary, --html, and --follow or --tail");
  const audit::Store store(state_folder());
  if (options.has(kGroupBy) && !options.has(kSummary) && !options.has(kHtml))
    throw UsageError("--by is for totals; add --summary or --html FILE");
  const auto grouping = static_cast<audit::Summary::Grouping>(options.choice(kGroupBy));
  const auto typed_folder = options.path(kRunsFolder);
  const Path folder = typed_folder ? follow_links(*typed_folder).end : Path();
  const auto chosen = audit::LogChoice::of(store, {given.operands, options.has(kAllRuns), folder});
  if (chosen.paths.empty() && !options.has(kFollow)) {
    say(folder.empty() ? "there are no logs in " + store.folder().string() + " yet"
                       : "no server has run in " + folder.string());
  }
  if (verifies) return verify_logs(chosen.paths, options);
  if (options.has(kSummary)) {
    const auto tables = audit::summarize(chosen.paths, filter_from(options), grouping, say);
    const Pager pager;
    for (const audit::Summary::Table& table : tables)
      options.has(kJsonOption) ? print_totals_as_json(table) : print_totals(table);
  } else if (const auto typed = options.path(kHtml)) {
    const Path file = follow_links(*typed).end;
    audit::save_html_page(file, chosen.paths, filter_from(options), grouping, say);
    say("wrote " + file.string());
  } else {
    show_lines(chosen, options);
  }
  return 0;
}

}  // namespace

Subcommand logs_command() {
  return {.name = "logs",
          .synopsis = "[ID | FILE]... [options]",
          .summary = "Show, sum up or verify what some sandboxes did, or all",
          .options = {kAllRuns, kRunsFolder, kTool, kHost, kEvent, kDenied, kErrors, kSince, kUntil,
                      kGrep, kTail, kFollow, kVerbose, kSummary, kGroupBy, kHtml, kVerify, kExpect,
                      kJsonOption},
          .max_operands = kAnyNumber,
          .run = logs};
}

}  // namespace box::cli
