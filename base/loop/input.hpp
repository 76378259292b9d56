#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"

namespace box {

// The reading end of a pipe, socket, terminal or file, on the loop.
class Input {
 public:
  Input(Loop& loop, Fd fd, Callback on_readable);

  // Returns the number of bytes read. That is 0 if none are waiting, or the input has ended.
  size_t read(std::span<char> buffer);
  bool ended() const { return ended_; }
  // Acts as if the end had come.
  void end();
  // Stops or resumes reading. A pause is ignored once the writer has left, since the rest is
  // bounded and the end must be seen.
  void pause(bool paused);

 private:
  Fd fd_;
  FdWatch watch_;
  bool ended_ = false;
};

// Reads until nothing comes, or more has come than a writer that is gone can have left in its pipe.
void drain_pipe(const std::function<size_t()>& read_once);

// Hands on each chunk as it comes, then an empty one for the end.
class ChunkReader {
 public:
  ChunkReader(Loop& loop, Fd fd, std::function<void(std::string_view)> on_chunk);

  void pause(bool paused) { input_.pause(paused); }
  // Takes what a writer that is gone has left.
  void drain();

 private:
  size_t read_once();

  std::function<void(std::string_view)> on_chunk_;
  Input input_;
};

}  // namespace box
