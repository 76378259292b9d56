#pragma once

#include <cstdint>
#include <string>

namespace box::proxy {

// Takes snapshots of the workspace for a conversation, elsewhere and one at a time. They are
// numbered from 1. The owner calls Conversation::resume_after_snapshot() after each.
class Snapshots {
 public:
  virtual ~Snapshots() = default;

  // Returns the number of a snapshot that begins after this moment.
  virtual uint64_t request() = 0;
  // From now on, changes are put down to the call that has this `seq`.
  virtual void open_call(uint64_t call) = 0;
  // Returns the number of the snapshot that will have the call's last changes.
  virtual uint64_t close_call(uint64_t call) = 0;

  // Returns the number of the last snapshot that has ended, or 0.
  virtual uint64_t finished() const = 0;
  // Returns why that one does not hold the whole workspace, or "" if it does.
  virtual const std::string& failure() const = 0;
};

}  // namespace box::proxy
