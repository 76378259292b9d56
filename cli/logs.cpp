#include <poll.h>
#include <unistd.h>

#include <set>

#include "audit/reader.hpp"
#include "audit/store.hpp"
#include "audit/text_view.hpp"
#include "audit/timeline.hpp"
#include "base/console.hpp"
#include "base/json_string.hpp"
#include "base/paths.hpp"
#include "base/terminal.hpp"
#include "base/time.hpp"
#include "cli/subcommand.hpp"

namespace box::cli {
namespace {

constexpr int kFollowIntervalMs = 200;
// When following, a call still open after this is shown without its result.
constexpr std::chrono::seconds kResultWait{1};
constexpr size_t kBatchRecords = 2000;

class Printer final : public audit::Reader::Listener {
 public:
  explicit Printer(const config::Options& options)
      : json_(options.has("json")),
        only_denied_(options.has("denied")),
        view_(stdout_columns(), stdout_takes_colour()) {}

  void warn(const std::string& text) override { say(text); }

  void unfinished(const std::string& sandbox, const std::string& time) override {
    if (!json_ && !only_denied_) timeline_.add_unfinished(sandbox, time);
  }

  void record(const audit::Record& record) override {
    if (only_denied_ && !record.is("denied")) return;
    if (json_) {
      json::append_tamed(lines_, record.line());
      lines_ += '\n';
    } else {
      timeline_.add(record);
    }
    if (++records_ % kBatchRecords == 0) flush(audit::Timeline::kWaitForAll);
  }

  void flush(std::string_view patience_end) {
    print(json_ ? std::exchange(lines_, {}) : view_.render(timeline_.take(patience_end)));
  }

 private:
  bool json_;
  bool only_denied_;
  size_t records_ = 0;
  std::string lines_;
  audit::Timeline timeline_;
  audit::TextView view_;
};

// False as soon as our reader has left.
bool wait_a_moment() {
  pollfd reader{.fd = STDOUT_FILENO};
  return ::poll(&reader, 1, kFollowIntervalMs) <= 0;
}

int logs(const Invocation& invocation) {
  const audit::Store store(state_folder());
  const std::string typed = invocation.operands.empty() ? "" : invocation.operands[0];
  const std::string chosen = typed.empty() ? "" : store.resolve(typed);
  const bool follow = invocation.options.has("follow");
  Printer printer(invocation.options);
  audit::Reader reader(printer);

  const Words existing = store.ids();
  std::set<std::string> seen(existing.begin(), existing.end());
  for (const std::string& id : chosen.empty() ? existing : Words{chosen})
    reader.add(store.path_of(id));
  if (existing.empty() && !follow) say("there are no logs in " + store.folder().string() + " yet");
  reader.read();

  // A name is followed into its later runs; an id only to its end.
  const bool takes_later_runs = typed == audit::name_in_id(chosen);
  while (follow && (takes_later_runs || reader.has_live_logs())) {
    printer.flush(format_timestamp(wall_time() - kResultWait));
    if (!wait_a_moment()) return 0;
    for (const std::string& id : store.ids()) {
      if (seen.insert(id).second && (typed.empty() || audit::name_in_id(id) == typed)) {
        reader.add(store.path_of(id));
      }
    }
    reader.read();
  }
  printer.flush(audit::Timeline::kWaitForNone);
  return 0;
}

}  // namespace

Subcommand logs_command() {
  return {
      .name = "logs",
      .synopsis = "[ID] [options]",
      .summary = "Show the calls and denials of one sandbox, or of all",
      .options = {{"denied", "", "only denials"},
                  {.name = "follow", .help = "go on with new records and sandboxes", .letter = 'f'},
                  kJsonOption},
      .max_operands = 1,
      .run = logs};
}

}  // namespace box::cli
