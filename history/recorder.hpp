#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "history/snapshot.hpp"

namespace box::history {

// Takes one run's snapshots. It blocks, and only one thread may use it at a time.
class Recorder {
 public:
  struct Setup {
    Path workspace;
    std::string run;
    Limits limits;
    IsLive is_live;
  };

  struct Request {
    Calls calls;       // What changed since the last snapshot is put down to these.
    Calls open_calls;  // These go on.
    Hidden hidden;
    // A quick snapshot goes by what the system reports, where it can. A server could evade that.
    bool is_quick = false;
    bool is_last = false;  // No server runs any more.
    bool is_late = false;  // The run was killed, and another process is taking this.
  };

  struct Outcome {
    Changes changes;
    // If this is not empty, the changes are stored but some files are not, for this reason.
    std::string problem;
    Strings trimmed;  // These runs were removed to make room.
  };

  explicit Recorder(Setup setup) : setup_(std::move(setup)) {}

  // Throws a Failure if nothing could be stored. The next snapshot then finds the same changes.
  Outcome take(const Request& request);
  // Notes which calls are open, in case mcp-box is killed before their snapshot. It never throws.
  void note_open(const Calls& calls);

  // Any thread may set this, to end a snapshot with a Failure.
  std::atomic<bool> is_called_off = false;

 private:
  Outcome scan(const Request& request);
  void load(Snapshot& snapshot, const Request& request, bool is_first);

  Setup setup_;
  std::optional<Store> store_;
  std::optional<FileTree> tree_;  // This is read from the store again after a failure.
  Scope scope_;
  Hidden hidden_;
  Timestamp last_began_{};
  bool has_met_hard_link_ = false;
};

// Takes the last snapshot of each run that was killed before it could. Throws a Failure.
void finish_killed_runs(Store& store, const Limits& limits, const IsLive& is_live);

// Returns why the folder is too large to track, or "". It reads only .gitignore files.
std::string why_untrackable(const Path& workspace, const Limits& limits);

}  // namespace box::history
