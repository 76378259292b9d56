#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "history/change.hpp"
#include "history/database.hpp"
#include "history/scope.hpp"

namespace box::history {

// Says whether the sandbox with this id still runs.
using IsLive = std::function<bool(const std::string& run)>;

// Describes a sandbox that tracked the workspace, or one undo.
struct Run {
  std::string id;
  std::string time;  // It last changed a file, or else began, at this time.
  uint64_t max_file = 0;
  bool is_undo = false;
  bool is_open = false;  // It may have changed files that no step shows yet.
  Calls open_calls;
  bool has_changes = false;  // One of its calls changed something.
};

// Describes a path that is not in the history, for one of Scan::Listener's reasons.
struct LeftOut {
  std::string path;
  std::string reason;
};

// Keeps one workspace's history in one SQLite file, which all of its sandboxes share. Each file's
// bytes are stored once. A method that writes must be called within a transaction, so that a kill
// or a full disk leaves the history as it was. Each method throws a Failure.
class Store {
 public:
  static Path folder();
  static Path file_for(const Path& workspace);
  static std::vector<Path> all_files();

  // Makes the file if it is missing.
  explicit Store(
      const Path& file, const std::function<bool()>& gives_up = [] { return false; });

  // A Database::Transaction takes this.
  Database& database() { return database_; }
  // From now on, a commit returns only once it is on the disk.
  void sync_commits() { database_.execute("PRAGMA synchronous = FULL"); }
  bool has_moved() const { return database_.has_moved(); }
  Path workspace();

  // Returns the runs, the newest first.
  std::vector<Run> runs();
  std::optional<Run> run(const std::string& id);
  void add_run(const Path& workspace, const Run& run);
  void set_open(const std::string& run, bool is_open, const Calls& calls);

  std::vector<Step> steps(const std::string& run);
  // Returns the number of the new step.
  uint64_t add_step(const std::string& run, const Calls& calls, bool is_late);
  void add_change(uint64_t step, const Change& change);
  // These are for .gitignore files, and outlast the call's run.
  void note_written_by_call(const std::string& path, const Version& version);
  bool was_written_by_call(const std::string& path, const Version& version);

  bool has_bytes(const Version& version);
  void add_bytes(const Version& version, std::string_view bytes);
  std::string bytes_of(const Version& version);

  // These hold the run's last snapshot, for as long as it is the newest or still goes on.
  using TakeFile = std::function<void(const std::string& path, const Version&, const FileStamp&)>;
  void read_files(const std::string& run, const TakeFile& take);
  void set_file(const std::string& run, const std::string& path, const Version& version,
                const FileStamp& stamp);
  bool has_files(const std::string& run);
  // Gives a new run the newest snapshot of another, so that it need not read every file.
  void inherit_files(const std::string& run, const IsLive& is_live);

  Scope scope_of(const std::string& run);
  void add_to_scope(const std::string& run, const Hidden& hidden);
  void add_to_scope(const std::string& run, const IgnoreFile& file);
  // Returns the newest first.
  std::vector<LeftOut> left_out(const std::string& run);
  void add_left_out(const std::string& run, const std::string& path, std::string_view reason);

  uint64_t used_bytes();
  // Returns the size of the files that no trimming could remove.
  uint64_t bytes_of_live_runs(const IsLive& is_live);
  void remove_run(const std::string& id);
  void remove_unused_bytes();
  // Removes the oldest runs that have ended, until at most this much is used. Returns their ids.
  Strings trim_to(uint64_t bytes, const IsLive& is_live);
  // Gives the free room in the file back to the disk. It needs no transaction.
  void shrink();
  // Removes the whole history. A sandbox that has it open then makes a new one.
  void remove_file();

 private:
  Database database_;
};

}  // namespace box::history
