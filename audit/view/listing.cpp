#include <poll.h>
#include <unistd.h>

#include <deque>
#include <set>

#include "audit/read/tail.hpp"
#include "audit/view/query.hpp"
#include "audit/view/text_view.hpp"
#include "base/error.hpp"
#include "base/json/string.hpp"
#include "base/os/console.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "cli/commands/logs.hpp"
#include "cli/pager.hpp"

namespace box::cli {
namespace {

using audit::Timeline;

constexpr int kFollowIntervalMs = 200;
// When following, a call still open after this is shown without its result.
constexpr std::chrono::seconds kResultWait{1};
constexpr size_t kPrintBytes = size_t{64} << 10;
constexpr uint64_t kFirstTailBytes = 2048;

// False as soon as our reader has left.
bool wait_a_moment() {
  pollfd reader{.fd = STDOUT_FILENO};
  return ::poll(&reader, 1, kFollowIntervalMs) <= 0;
}

class Lines {
 public:
  Lines(const LogChoice& logs, const config::Options& options)
      : logs_(logs),
        filter_(filter_from(options)),
        json_(options.has("json")),
        follows_(options.has("follow")),
        style_{.verbose = options.has("verbose"),
               .every_event = options.has("verbose") || options.has("event")},
        view_(stdout_columns(), stdout_takes_colour()) {}

  void show_all() {
    read(logs_.paths, audit::LogFile::kWhole, filter_, say);
    print(std::exchange(json_lines_, {}));
  }

  // Reads ever more of the logs' ends, until that holds enough.
  void show_last(uint64_t count) {
    keep_ = count;
    const audit::Tails tails(logs_.paths);
    Strings warnings;
    for (uint64_t bytes = kFirstTailBytes;; bytes *= 4) {
      kept_.clear();
      warnings.clear();
      const audit::Tails::Window window = tails.window(bytes);
      if (window.since == "~") continue;
      audit::Filter filter = filter_;
      filter.since = std::max(filter.since, window.since);
      style_.starts_midway = !window.since.empty();
      read(window.paths, bytes, filter, [&](const std::string& text) { warnings.push_back(text); });
      if (kept_.size() == count || window.since <= filter_.since) break;
    }
    keep_.reset();
    for (const std::string& warning : warnings) say(warning);
    for (const audit::Row& row : kept_) print(json_ ? row.detail : "");
    if (!json_) print(view_.render({kept_.begin(), kept_.end()}));
  }

  // A name is followed into its later runs; an id only to its end.
  void follow(const Strings& earlier_ids) {
    std::set<std::string> seen(earlier_ids.begin(), earlier_ids.end());
    for (const std::string& path : logs_.paths) seen.insert(Path(path).stem());
    const std::string& typed = logs_.typed;
    const bool takes_later_runs =
        typed.empty() || typed == audit::name_in_id(Path(logs_.paths[0]).stem().native());
    while ((takes_later_runs || reader_->has_live_logs()) && wait_a_moment()) {
      for (const std::string& id : logs_.store.ids()) {
        if (seen.insert(id).second && (typed.empty() || audit::name_in_id(id) == typed))
          reader_->add(logs_.store.path_of(id));
      }
      reader_->read();
      query_->flush(format_timestamp(wall_time() - kResultWait));
      print(std::exchange(json_lines_, {}));
    }
    query_->flush(Timeline::kWaitForNone);
  }

 private:
  void read(const Strings& paths, uint64_t last_bytes, const audit::Filter& filter,
            std::function<void(const std::string&)> warn) {
    audit::Query::Outlets outlets{.warn = [this, warn = std::move(warn)](const std::string& text) {
      keep_ ? warn(text) : say(text);
    }};
    if (json_) outlets.on_record = [this](const audit::Record& record) { take_record(record); };
    if (!json_)
      outlets.on_rows = [this](std::vector<audit::Row> rows) { take_rows(std::move(rows)); };
    reader_.emplace(query_.emplace(filter, style_, std::move(outlets)));
    for (const std::string& path : paths) reader_->add(path, last_bytes);
    reader_->read();
    query_->flush(follows_ && !keep_ ? format_timestamp(wall_time() - kResultWait)
                                     : std::string(Timeline::kWaitForNone));
  }

  void take_record(const audit::Record& record) {
    json::append_sanitized(json_lines_, record.line());
    json_lines_ += '\n';
    if (keep_) take_rows({{.detail = std::exchange(json_lines_, {})}});
    if (json_lines_.size() > kPrintBytes) print(std::exchange(json_lines_, {}));
  }

  void take_rows(std::vector<audit::Row> rows) {
    if (!keep_) {
      print(view_.render(rows));
      return;
    }
    std::move(rows.begin(), rows.end(), std::back_inserter(kept_));
    while (kept_.size() > *keep_) kept_.pop_front();
  }

  const LogChoice& logs_;
  audit::Filter filter_;
  bool json_;
  bool follows_;
  Timeline::Style style_;
  audit::TextView view_;
  std::optional<audit::Query> query_;
  std::optional<audit::Reader> reader_;
  std::string json_lines_;
  std::optional<uint64_t> keep_;  // While looking for the tail.
  std::deque<audit::Row> kept_;   // With --json, each has its line as its detail.
};

}  // namespace

int show_lines(const LogChoice& logs, const config::Options& options) {
  const auto tail = options.one("tail");
  const auto count = tail ? parse_count(*tail) : std::nullopt;
  if (tail && !count) throw UsageError("--tail: '" + *tail + "' is not a number of lines");
  const bool follows = options.has("follow");
  const Strings earlier_ids = follows && !logs.typed.empty() ? logs.store.ids() : Strings();
  Lines lines(logs, options);
  std::optional<Pager> pager;
  if (!follows) pager.emplace();
  count ? lines.show_last(*count) : lines.show_all();
  if (follows) lines.follow(earlier_ids);
  return 0;
}

}  // namespace box::cli
