#pragma once

#include <memory>
#include <optional>
#include <string>

#include "audit/write/sink.hpp"
#include "base/loop/loop.hpp"
#include "base/os/files.hpp"
#include "base/text/digest.hpp"
#include "base/text/text_buffer.hpp"

namespace box::audit {

// Writes one sandbox's hash-chained log, and holds its lock. It only appends: when the disk is
// full, the unwritten rest waits in memory, so a torn line is completed once there is room.
class Writer final : public Sink {
 public:
  // With `sync_calls`, flush() returns only once any call's record is on the disk.
  Writer(Loop& loop, Path path, std::string sandbox, bool sync_calls = false);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override;

  uint64_t append(std::string_view event, std::string_view members) override;
  std::optional<std::string> flush() override;

  // Returns the hash of the last record.
  std::string_view head() const { return {head_.data(), head_.size()}; }
  // Returns how many records were lost because too many were waiting for room.
  uint64_t dropped() const { return dropped_; }

 private:
  struct File;

  void sync_in_background();

  Loop& loop_;
  Path path_;
  std::string sandbox_;
  bool sync_calls_;
  bool owes_sync_ = false;
  bool owes_check_ = false;     // A call or a connection is waiting for its record.
  std::shared_ptr<File> file_;  // A sync in progress shares this.
  TextBuffer unwritten_;
  std::string stamp_;  // The records of the next write share this `time` and `sandbox`.
  HexDigest head_{};
  uint64_t next_seq_ = 0;
  uint64_t dropped_ = 0;
  Timer sync_timer_;
  std::optional<Job> sync_;
};

}  // namespace box::audit
