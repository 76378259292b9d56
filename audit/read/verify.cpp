#include "audit/read/verify.hpp"

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"
#include "audit/read/record.hpp"
#include "base/text/digest.hpp"

namespace box::audit {
namespace {

// A broken link is between two lines. If the next still vouches for the second, the first changed.
bool is_vouched_for(LogFile& log) {
  const std::string hash = sha256_hex(log.line().text);
  Record next;
  return !log.advance() || (next.read(log.line()) && next["prev"].equals(hash));
}

}  // namespace

ChainReport verify(const Path& path, std::string_view expected) {
  ChainReport report{.id = path.stem(), .head = std::string(64, '0')};
  const auto damaged = [&](uint64_t line, const std::string& problem) {
    report.state = ChainReport::State::damaged;
    report.bad_line = line;
    report.problem = problem;
    return report;
  };
  const bool live = is_locked(path);
  LogFile log(path);
  bool stopped = false;
  for (Record record; log.advance();) {
    const uint64_t line = log.line_number();
    if (stopped) return damaged(line, "it follows the stop record");
    if (!record.read(log.line())) return damaged(line, "it is not a record");
    if (record["seq"].count() != line - 1)
      return damaged(line, "its seq is out of order, so a line was changed, moved or removed");
    if (!record["prev"].equals(report.head)) {
      return line > 1 && is_vouched_for(log)
                 ? damaged(line - 1, "it and the next line's prev disagree")
                 : damaged(line, "its prev is not the hash of the line before");
    }
    stopped = record.is(event::kStop);
    report.head = sha256_hex(log.line().text);
    report.records = line;
    if (report.head == expected) report.expected_at = line;
  }
  if (!log.error().empty()) return damaged(report.records + 1, log.error());
  if (stopped && log.ends_torn()) return damaged(report.records + 1, "it follows the stop record");
  if (!stopped) report.state = live ? ChainReport::State::live : ChainReport::State::unfinished;
  return report;
}

Verification Verification::of(const Strings& paths, std::string_view expected) {
  Verification all{.lacks_expected = !expected.empty()};
  for (const std::string& path : paths) {
    const ChainReport& log = all.logs.emplace_back(verify(path, expected));
    if (log.state == ChainReport::State::damaged) all.damaged = true;
    if (log.expected_at > 0) all.lacks_expected = false;
  }
  return all;
}

}  // namespace box::audit
