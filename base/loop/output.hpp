#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"

namespace box {

// The writing end of a pipe, socket, terminal or file, on the loop. What the reader can't take yet
// is queued, and the owner must pause its source while this is congested.
class Output {
 public:
  // `on_change` runs from the loop, never from a call, when the queue shrinks or the reader goes.
  Output(Loop& loop, Fd fd, Callback on_change);

  // Small writes wait for flush(), so that a turn's messages take one system call.
  void write(std::string_view bytes);
  void flush();

  bool congested() const { return congested_; }
  bool empty() const { return queued_ == 0; }
  size_t queued() const { return queued_; }
  // Returns true if the reader is gone. Writes are then dropped.
  bool broken() const { return broken_; }

 private:
  size_t write_now(std::string_view bytes);
  void on_ready();

  Fd fd_;
  Callback on_change_;
  FdWatch watch_;
  std::deque<std::string> chunks_;
  size_t sent_of_first_ = 0;
  size_t queued_ = 0;
  bool congested_ = false;
  bool broken_ = false;
};

}  // namespace box
