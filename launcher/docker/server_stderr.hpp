#pragma once

#include <functional>
#include <string>
#include <utility>

#include "base/loop/input.hpp"
#include "base/text/masker.hpp"

namespace box::launcher {

// Passes a container's stderr on to ours, and keeps its last words.
class ServerStderr {
 public:
  // A server's stderr is made printable, each line gets `label`, and the server never waits for our
  // reader. A plain command's is `raw`: only secrets are masked, and nothing is dropped. Otherwise
  // a line that starts with `unwanted` is left out.
  ServerStderr(Loop& loop, Fd fd, const Masker& masker, bool raw, std::string label,
               std::string_view unwanted = {});

  // The listener gets the text too, once it is printable and masked.
  void set_listener(std::function<void(std::string_view)> listener) {
    listener_ = std::move(listener);
  }

  // Reads what is left, and returns the end of the text. Call it once the container has ended.
  std::string last_words();

 private:
  void on_chunk(std::string_view chunk);
  void keep_pace();

  bool raw_;
  std::string label_;
  std::string unwanted_;
  std::function<void(std::string_view)> listener_;
  Masker::Stream raw_masking_;
  Masker::Stream masking_;
  std::string unfinished_line_;
  std::string tail_;
  bool at_line_start_ = true;
  ChunkReader reader_;
  Timer resume_;
};

}  // namespace box::launcher
