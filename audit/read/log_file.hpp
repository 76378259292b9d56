#pragma once

#include <cstdint>
#include <string>

#include "base/json/scanner.hpp"
#include "base/os/files.hpp"

namespace box::audit {

// Reads a log line by line, while it grows too. It keeps no descriptor between reads,
// since thousands are merged at once.
class LogFile {
 public:
  static constexpr uint64_t kWhole = ~uint64_t{0};

  // Only the lines that begin in its `last_bytes`.
  explicit LogFile(std::string path, uint64_t last_bytes = kWhole);

  // Else line numbers count from somewhere within it.
  bool starts_at_top() const { return at_top_; }

  // Moves to the next whole line, if there is one yet.
  bool advance();
  // Frees the buffer, and keeps only the line's time. The next advance() reads that line again.
  void put_back();
  bool is_put_back() const { return filled_ == 0; }

  json::Padded line() const { return {std::string_view(buffer_).substr(start_, size_)}; }
  uint64_t line_number() const { return line_number_; }
  // The line's time or, if it has none, the last one seen.
  const std::string& time() const { return time_; }
  // The line's event, by a look at its start and no parsing.
  std::string_view event() const;
  // After advance() failed: whether bytes with no line end remain.
  bool ends_torn() const { return torn_; }
  // Why the file could not be read, if so.
  const std::string& error() const { return error_; }
  const std::string& path() const { return path_; }

 private:
  bool read_more();

  std::string path_;  // A Path would also keep each of its parts, at several times the size.
  std::string buffer_;
  uint64_t offset_ = 0;  // In the file, of the buffer's start.
  size_t filled_ = 0;
  size_t start_ = 0;
  size_t size_ = 0;
  size_t next_ = 0;
  uint64_t line_number_ = 0;
  std::string time_;
  std::string error_;
  bool torn_ = false;
  bool at_top_ = true;
};

// Empty if it is unfinished, or longer than a `stop` record can be.
std::string last_line(const Path& log);

}  // namespace box::audit
