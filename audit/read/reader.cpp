#include "audit/read/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <queue>
#include <utility>
#include <vector>

#include "audit/events.hpp"

namespace box::audit {

namespace {

// Past this many logs that wait for their turn, each further one gives up its buffer meanwhile.
constexpr size_t kMaxBufferedLogs = 256;

bool is_new(const Path& path) {
  std::error_code gone;
  const auto written = std::filesystem::last_write_time(path, gone);
  return !gone && written > std::filesystem::file_time_type::clock::now() - std::chrono::seconds(2);
}

}  // namespace

void Reader::add(const std::string& path, uint64_t last_bytes) {
  sources_.push_back({LogFile(path, last_bytes)});
}

bool Reader::advance(Source& source) {
  if (source.file.advance()) return true;
  if (!source.live && !source.stopped && source.file.line_number() > 0) {
    listener_.unfinished(Path(source.file.path()).stem(), source.file.time());
  }
  return false;
}

void Reader::read() {
  const auto later = [](const Source* a, const Source* b) {
    const int order = a->file.time().compare(b->file.time());
    return order != 0 ? order > 0 : a->file.path() > b->file.path();
  };
  std::priority_queue<Source*, std::vector<Source*>, decltype(later)> waiting(later);
  std::vector<Source*> not_begun;
  for (Source& source : sources_) {
    // Asked before reading, so that nothing can follow the last read of a log that has ended.
    source.live = is_locked(source.file.path());
    if (!advance(source)) continue;
    if (not_begun.size() >= kMaxBufferedLogs) source.file.put_back();
    not_begun.push_back(&source);
  }
  // A log joins the merge only when its time comes, so a record's cost is not that of all history.
  std::sort(not_begun.begin(), not_begun.end(), later);
  while (!waiting.empty() || !not_begun.empty()) {
    if (!not_begun.empty() && (waiting.empty() || later(waiting.top(), not_begun.back()))) {
      waiting.push(not_begun.back());
      not_begun.pop_back();
    }
    Source* source = waiting.top();
    waiting.pop();
    if (source->file.is_put_back() && !advance(*source)) continue;
    deliver(*source);
    if (!advance(*source)) continue;
    if (waiting.size() >= kMaxBufferedLogs) source->file.put_back();
    waiting.push(source);
  }
  for (Source& source : sources_) report(source);
  // An empty log may be about to be locked.
  sources_.remove_if([](const Source& source) {
    const LogFile& file = source.file;
    return !source.live && (file.line_number() > 0 || file.ends_torn() || !file.error().empty() ||
                            !is_new(file.path()));
  });
}

void Reader::deliver(Source& source) {
  if (!listener_.wants(source.file)) {
    source.stopped = source.file.event() == event::kStop;
  } else if (record_.read(source.file.line())) {
    source.stopped = record_.is(event::kStop);
    const uint64_t line = source.file.line_number();
    const bool in_order =
        !source.file.starts_at_top() || record_["seq"].count().value_or(line - 1) == line - 1;
    if (!in_order && !std::exchange(source.out_of_order, true)) {
      listener_.warn(fmt::format("{} is damaged: records are missing or out of order at line {}",
                                 source.file.path(), line));
    }
    listener_.record(record_);
  } else if (source.damaged++ == 0) {
    source.first_damaged = source.file.line_number();
  }
}

void Reader::report(Source& source) {
  const std::string& path = source.file.path();
  if (source.damaged > 0) {
    listener_.warn(fmt::format(
        "{} is damaged: {} unreadable line(s) left out{}", path, std::exchange(source.damaged, 0),
        source.file.starts_at_top() ? fmt::format(", from line {} on", source.first_damaged) : ""));
  }
  if (!source.file.error().empty()) {
    listener_.warn(fmt::format("can't read {}: {}", path, source.file.error()));
  } else if (!source.live && source.file.ends_torn()) {
    listener_.warn(path + " is unfinished: its last line was cut short");
  }
}

}  // namespace box::audit
