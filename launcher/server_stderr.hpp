#pragma once

#include <string>

#include "base/input.hpp"

namespace box::launcher {

// Passes a container's stderr on to ours, and keeps its last words. It never makes the server wait.
class ServerStderr {
 public:
  // A plain command's output stays as it is; a server's is made printable.
  ServerStderr(Loop& loop, Fd fd, bool raw);

  // For when the container has ended.
  std::string last_words();

 private:
  void on_chunk(std::string_view chunk);

  bool raw_;
  std::string unfinished_line_;
  std::string tail_;
  ChunkReader reader_;
};

}  // namespace box::launcher
