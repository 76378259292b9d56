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

Verdict verify(const Path& path, std::string_view expected) {
  Verdict verdict{.head = std::string(64, '0')};
  const auto damaged = [&](uint64_t line, const std::string& problem) {
    verdict.state = Verdict::State::damaged;
    verdict.bad_line = line;
    verdict.problem = problem;
    return verdict;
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
    if (!record["prev"].equals(verdict.head)) {
      return line > 1 && is_vouched_for(log)
                 ? damaged(line - 1, "it and the next line's prev disagree")
                 : damaged(line, "its prev is not the hash of the line before");
    }
    stopped = record.is(event::kStop);
    verdict.head = sha256_hex(log.line().text);
    verdict.records = line;
    if (verdict.head == expected) verdict.expected_at = line;
  }
  if (!log.error().empty()) return damaged(verdict.records + 1, log.error());
  if (stopped && log.ends_torn()) return damaged(verdict.records + 1, "it follows the stop record");
  if (!stopped) verdict.state = live ? Verdict::State::live : Verdict::State::unfinished;
  return verdict;
}

}  // namespace box::audit
