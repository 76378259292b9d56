#pragma once

#include <cstddef>
#include <string_view>

namespace box {

// Writes to stdout, waiting for the reader. Ends the process quietly if that is gone.
void print(std::string_view text);

// Writes "mcp-box: <text>" to stderr, made printable.
void say(std::string_view text);

// Writes to stderr as it is.
void write_stderr(std::string_view bytes);

// How much a BackgroundStderr has yet to write.
size_t stderr_backlog();

// While one exists, a thread does the writing to stderr, and what a stalled reader leaves past a
// limit is dropped. Making stderr non-blocking instead would change it for the client too.
class BackgroundStderr {
 public:
  BackgroundStderr();
  BackgroundStderr(const BackgroundStderr&) = delete;
  BackgroundStderr& operator=(const BackgroundStderr&) = delete;
  // Waits for the queue only while the reader keeps taking from it.
  ~BackgroundStderr();
};

}  // namespace box
