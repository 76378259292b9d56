#include "audit/view/listing.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "audit/read/tail.hpp"
#include "base/json/string.hpp"
#include "base/text/time.hpp"

namespace box::audit {
namespace {

// When following, a call that is still open after this long is shown without its result.
constexpr std::chrono::seconds kResultWait{1};
constexpr size_t kPrintBytes = size_t{64} << 10;
constexpr uint64_t kFirstTailBytes = 2048;

// Carries out one Listing. While it looks for the tail, it holds back rows and warnings.
struct Lister : Listing {
  void read(const Strings& paths, uint64_t last_bytes, const Filter& wanted) {
    Query::Outlets outlets{.warn = [this](const std::string& text) {
      tail ? held_warnings.push_back(text) : warn(text);
    }};
    if (view) {
      outlets.on_rows = [this](std::vector<Row> rows) { take_rows(std::move(rows)); };
    } else {
      outlets.on_record = [this](const Record& record) { take_record(record); };
    }
    reader.emplace(query.emplace(wanted, style, std::move(outlets)));
    for (const std::string& path : paths) reader->add(path, last_bytes);
    read_on();
  }

  void read_on() {
    reader->read();
    query->flush(wait && !tail ? format_timestamp(wall_time() - kResultWait)
                               : std::string(Timeline::kWaitForNone));
    print(std::exchange(json_lines, {}));
  }

  // Reads ever more of the logs' ends, until that holds enough.
  void show_tail(const TailFinder& tails) {
    for (uint64_t bytes = kFirstTailBytes;; bytes *= 4) {
      held_rows.clear();
      held_warnings.clear();
      const TailFinder::Window window = tails.window(bytes);
      if (window.since == "~") continue;
      Filter narrowed = filter;
      narrowed.since = std::max(filter.since, window.since);
      style.starts_midway = !window.since.empty();
      read(window.paths, bytes, narrowed);
      if (held_rows.size() == tail || window.since <= filter.since) break;
    }
    tail.reset();
    for (const std::string& warning : held_warnings) warn(warning);
    take_rows({held_rows.begin(), held_rows.end()});
  }

  void follow(const LogChoice& logs, std::set<std::string> seen) {
    for (const std::string& path : logs.paths) seen.insert(Path(path).stem());
    while ((logs.takes_later_runs() || reader->has_live_logs()) && wait()) {
      for (const std::string& id : logs.store.ids()) {
        const auto is_chosen = seen.contains(id) ? std::nullopt : logs.takes_in(id);
        if (is_chosen.has_value()) seen.insert(id);
        if (is_chosen == true) reader->add(logs.store.path_of(id));
      }
      read_on();
    }
    query->flush(Timeline::kWaitForNone);
  }

  void take_record(const Record& record) {
    json::append_sanitized(json_lines, record.line());
    json_lines += '\n';
    if (tail || json_lines.size() > kPrintBytes)
      take_rows({{.detail = std::exchange(json_lines, {})}});
  }

  // With no view, a row only carries lines of JSON, as its detail.
  void take_rows(std::vector<Row> rows) {
    if (tail) {
      std::ranges::move(rows, std::back_inserter(held_rows));
      while (held_rows.size() > *tail) held_rows.pop_front();
    } else if (view) {
      print(view->render(rows));
    } else {
      for (const Row& row : rows) print(row.detail);
    }
  }

  std::optional<Query> query;
  std::optional<Reader> reader;
  std::string json_lines;
  std::deque<Row> held_rows;
  Strings held_warnings;
};

}  // namespace

void show_listing(const LogChoice& logs, Listing listing) {
  // A name means its newest run, so its earlier runs must not be taken for new ones.
  const Strings earlier = listing.wait && !logs.wanted.typed.empty() ? logs.store.ids() : Strings();
  Lister lister{std::move(listing)};
  lister.tail ? lister.show_tail(TailFinder(logs.paths))
              : lister.read(logs.paths, LogFile::kWhole, lister.filter);
  if (lister.wait) lister.follow(logs, {earlier.begin(), earlier.end()});
}

}  // namespace box::audit
