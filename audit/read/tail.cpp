#include "audit/read/tail.hpp"

#include <algorithm>

#include "audit/events.hpp"
#include "audit/read/log_file.hpp"

namespace box::audit {
namespace {

constexpr uint64_t kUsualRecordBytes = 1024;
constexpr uint64_t kBytesPerLog = 64;

}  // namespace

TailFinder::TailFinder(const Strings& paths) {
  for (const std::string& path : paths) {
    LogFile log(path, kUsualRecordBytes);
    bool stopped = false;
    while (log.advance()) stopped = log.event() == event::kStop;
    const bool may_be_newest = log.time().empty() || (!stopped && is_locked(path));
    newest_first_.emplace_back(may_be_newest ? "~" : log.time(), path);
  }
  std::ranges::sort(newest_first_, std::greater());
}

TailFinder::Window TailFinder::window(uint64_t bytes) const {
  Window window;
  for (const auto& [last_time, path] : newest_first_) {
    if (last_time < window.since) break;
    // Short logs fit whole and never move `since`, so their number needs a bound of its own.
    if (window.paths.size() >= bytes / kBytesPerLog && last_time != "~") {
      window.since = last_time + " ";
      break;
    }
    window.paths.push_back(path);
    LogFile log(path, bytes);
    if (log.starts_at_top()) continue;
    // Just past its first time, which records before the window may share.
    window.since = std::max(window.since, log.advance() ? log.time() + " " : "~");
  }
  return window;
}

}  // namespace box::audit
