#pragma once

#include <memory>
#include <optional>
#include <set>

#include "audit/write/journal.hpp"
#include "base/loop/loop.hpp"
#include "history/recorder.hpp"
#include "launcher/spec.hpp"
#include "proxy/conversation/snapshots.hpp"

namespace box::sandbox {

// Returns a function that says whether a sandbox still runs.
history::IsLive liveness_by_logs();

// Has a sandbox's snapshots taken off the loop, and writes their `changes` records. A snapshot puts
// what it finds down to each call that was open since the one before it began.
class Tracker final : public proxy::Snapshots {
 public:
  // A plain command counts as a call with the `seq` of its `start` record.
  static constexpr uint64_t kPlainCommand = 0;

  using Say = std::function<void(const std::string&)>;

  Tracker(Loop& loop, const launcher::Spec& spec, const history::Limits& limits,
          audit::Journal& journal, Say say);
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker() override;

  // Each asks for a snapshot. The first takes the spec with all of its guarded paths, and the
  // second closes every call.
  void begin_container(const launcher::Spec& spec);
  void end_container();
  // Takes no further snapshot. The next command finds the open calls' changes, as after a kill.
  void abandon();
  // Posts the callback once no snapshot is left to take. It takes the place of an earlier one.
  void when_idle(Callback callback);
  // The callback runs after each snapshot, and before the next begins.
  void set_on_snapshot(Callback callback) { on_snapshot_ = std::move(callback); }

  uint64_t request() override;
  void open_call(uint64_t call) override;
  uint64_t close_call(uint64_t call) override;
  uint64_t finished() const override { return finished_; }
  const std::string& failure() const override { return failure_; }

 private:
  struct Result {
    history::Recorder::Outcome outcome;
    bool is_stored = false;
  };

  uint64_t request_thorough();
  void post_next();
  void begin_next();
  void finish(const history::Calls& calls, const Result& result);
  void record(const history::Calls& calls, const history::Changes& changes);

  Loop& loop_;
  Path workspace_;
  audit::Journal& journal_;
  Say say_;
  std::shared_ptr<history::Recorder> recorder_;  // A job in progress shares this.
  history::Hidden hidden_;
  std::set<uint64_t> open_;
  std::set<uint64_t> closed_;  // These have ended, and no snapshot has their last changes yet.
  uint64_t wanted_ = 0;
  uint64_t begun_ = 0;
  uint64_t finished_ = 0;
  std::string failure_;
  bool must_be_thorough_ = false;
  bool has_container_ = false;
  bool has_stored_any_ = false;
  bool is_abandoned_ = false;
  bool owes_note_ = false;  // The store has not heard of a call that is open.
  Callback on_snapshot_ = [] {};
  Callback on_idle_;
  Lifetime lifetime_;
  std::optional<Job> job_;
};

}  // namespace box::sandbox
