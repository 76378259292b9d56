#pragma once

#include <functional>
#include <string>

#include "base/loop/input.hpp"
#include "base/loop/output.hpp"

namespace box {

// Exchanges lines with a process that we trust, so a line may be of any length.
class LineSocket {
 public:
  // Each event is posted, and may destroy the socket.
  struct Events {
    std::function<void(const std::string& line)> on_line;
    Callback on_end;
    Callback on_sent = [] {};  // All that had to wait has been sent.
  };

  LineSocket(Loop& loop, Fd socket, Events events);

  void send(const std::string& line);
  bool is_behind() const { return !output_.empty(); }

 private:
  void take(std::string_view chunk);

  Loop& loop_;
  Events events_;
  std::string unfinished_;
  Output output_;
  ChunkReader input_;
  Lifetime lifetime_;
};

}  // namespace box
