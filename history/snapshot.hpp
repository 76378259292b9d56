#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "history/limits.hpp"
#include "history/scan.hpp"
#include "history/store.hpp"

namespace box::history {

// Writes what one scan finds into the store, in one transaction, and keeps the store within its
// limit. The transaction begins with the first thing that there is to write.
class Snapshot final : public Scan::Listener {
 public:
  struct Setup {
    Store& store;
    const std::string& run;
    const Limits& limits;
    const IsLive& is_live;
    const std::atomic<bool>& is_called_off;
  };

  // With no value for `calls`, this is the run's first snapshot, and so has no changes.
  Snapshot(const Setup& setup, std::optional<Calls> calls, bool is_late)
      : setup_(setup), calls_(std::move(calls)), is_late_(is_late) {}

  // Returns the store, with the transaction begun.
  Store& store();
  // Says how many bytes the scan is about to read.
  void expect(uint64_t bytes) { expected_bytes_ = bytes; }
  void commit();

  const Changes& changes() const { return changes_; }
  // Returns the ids of the runs that were removed to make room.
  const Strings& trimmed() const { return trimmed_; }

 private:
  void update(const Change& change, const FileStamp& stamp) override;
  void forget(const std::string& path) override;
  void leave_out(const std::string& path, std::string_view reason) override;
  bool keep(const Version& version, std::string_view bytes) override;
  void take_ignore_file(IgnoreFile& file, const Version& version) override;
  void go_on() override;

  bool has_room_for(uint64_t bytes);

  Setup setup_;
  std::optional<Calls> calls_;
  bool is_late_;
  std::optional<Database::Transaction> transaction_;
  uint64_t step_ = 0;
  Changes changes_;
  size_t left_out_count_ = 0;
  uint64_t expected_bytes_ = 0;
  std::optional<bool> may_trim_;
  Strings trimmed_;
};

}  // namespace box::history
