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

// One sandbox's hash-chained file, locked while this lives. It only appends: when the disk is full,
// the unwritten rest waits in memory, so a torn line is completed once there is room.
class Writer final : public Sink {
 public:
  // With `sync_calls`, flush() returns only once any call's record is on the disk.
  Writer(Loop& loop, Path path, std::string sandbox, bool sync_calls = false);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() override;

  uint64_t append(std::string_view event, std::string_view members) override;
  std::optional<std::string> flush() override;

  // The hash of the last record.
  std::string_view head() const { return {head_.data(), head_.size()}; }
  // Records lost because too many were waiting for room.
  uint64_t dropped() const { return dropped_; }

 private:
  struct File;

  void sync_in_background();

  Loop& loop_;
  Path path_;
  std::string sandbox_;
  bool sync_calls_;
  bool owes_sync_ = false;
  bool owes_check_ = false;     // True if something is about to go out on the strength of a record.
  std::shared_ptr<File> file_;  // Shared with a sync in progress.
  TextBuffer unwritten_;
  std::string stamp_;  // The `time` and `sandbox` of the records that will share the next write.
  HexDigest head_{};
  uint64_t next_seq_ = 0;
  uint64_t dropped_ = 0;
  Timer sync_timer_;
  std::optional<Job> sync_;
};

}  // namespace box::audit
