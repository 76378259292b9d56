#pragma once

#include <cstddef>
#include <string_view>

namespace box {

// Writes to stdout, and waits for the reader. If the reader has gone, the process ends quietly.
void print(std::string_view text);

// Makes the text printable, and writes "mcp-box: <text>" to stderr.
void say(std::string_view text);

// Writes the bytes to stderr unchanged.
void write_stderr(std::string_view bytes);

// Returns how many bytes a BackgroundStderr has yet to write.
size_t stderr_backlog();

// While one exists, a thread does the writing to stderr, and what a stalled reader leaves past a
// limit is dropped. Making stderr non-blocking instead would change it for the client too.
class BackgroundStderr {
 public:
  BackgroundStderr();
  BackgroundStderr(const BackgroundStderr&) = delete;
  BackgroundStderr& operator=(const BackgroundStderr&) = delete;
  // This waits for what is queued, but only while the reader keeps reading.
  ~BackgroundStderr();
};

}  // namespace box
