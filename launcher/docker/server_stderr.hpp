#pragma once

#include <string>

#include "base/loop/input.hpp"
#include "base/text/masker.hpp"

namespace box::launcher {

// Passes a container's stderr on to ours, and keeps its last words.
class ServerStderr {
 public:
  // A server's is made printable, and the server never waits. A plain command's is `raw`: it stays
  // as it is, and none is dropped.
  // `label` goes before each line of a server's.
  ServerStderr(Loop& loop, Fd fd, const Masker& masker, bool raw, std::string label);

  // For when the container has ended.
  std::string last_words();

 private:
  void on_chunk(std::string_view chunk);
  void keep_pace();

  bool raw_;
  std::string label_;
  Masker::Stream raw_masking_;
  Masker::Stream masking_;
  std::string unfinished_line_;
  std::string tail_;
  bool at_line_start_ = true;
  ChunkReader reader_;
  Timer resume_;
};

}  // namespace box::launcher
