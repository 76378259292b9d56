#include <fmt/format.h>

#include <array>

#include "audit/read/verify.hpp"
#include "base/error.hpp"
#include "base/json/object.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "cli/commands/logs.hpp"

namespace box::cli {

int verify_logs(const LogChoice& logs, const config::Options& options) {
  constexpr std::array kStates{"whole", "live", "unfinished", "DAMAGED"};
  const std::string expected = lower(options.one("expect").value_or(""));
  if (options.has("expect") && (expected.size() != 64 || !is_hex(expected))) {
    throw UsageError("--expect: a head is 64 hex digits, as 'run' and 'logs --verify' print it");
  }
  bool damaged = false;
  bool found = expected.empty();
  std::vector<Strings> rows;
  for (const std::string& path : logs.paths) {
    const audit::Verdict verdict = audit::verify(path, expected);
    const bool bad = verdict.state == audit::Verdict::State::damaged;
    const std::string state = kStates[static_cast<size_t>(verdict.state)];
    damaged = damaged || bad;
    found = found || verdict.expected_at > 0;
    if (!options.has("json"))
      rows.push_back({Path(path).stem(), state, fmt::format("{} records", verdict.records),
                      bad ? fmt::format("line {}: {}", verdict.bad_line, verdict.problem)
                          : "head " + verdict.head,
                      verdict.expected_at > 0
                          ? fmt::format("as expected up to line {}", verdict.expected_at)
                          : ""});
    json::Object line;
    line.text("id", Path(path).stem().string())
        .text("state", lower(state))
        .number("records", verdict.records);
    bad ? line.number("line", verdict.bad_line).text("problem", verdict.problem)
        : line.text("head", verdict.head);
    if (verdict.expected_at > 0) line.number("expected_at", verdict.expected_at);
    if (options.has("json")) print(line.str() + "\n");
  }
  print(format_table(rows));
  if (!found) say("no line has the expected hash: the log was changed or cut short, or is another");
  return damaged || !found ? 1 : 0;
}

}  // namespace box::cli
