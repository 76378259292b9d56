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

  // The reader gets only the lines that begin in the file's `last_bytes`.
  explicit LogFile(std::string path, uint64_t last_bytes = kWhole);

  // Returns false if lines were skipped, so that line numbers are not those of the file.
  bool starts_at_top() const { return at_top_; }

  // Moves to the next whole line. Returns false if there is none yet.
  bool advance();
  // Frees the buffer, and keeps only the line's time. The next advance() reads that line again.
  void put_back();
  bool is_put_back() const { return filled_ == 0; }

  json::Padded line() const { return {std::string_view(buffer_).substr(start_, size_)}; }
  uint64_t line_number() const { return line_number_; }
  // Returns the line's time or, if it has none, the last one seen.
  const std::string& time() const { return time_; }
  // Returns the line's event, which it finds without parsing the line.
  std::string_view event() const;
  // Returns true if advance() stopped at bytes that have no line end.
  bool ends_torn() const { return torn_; }
  // Returns why the file could not be read, or an empty text.
  const std::string& error() const { return error_; }
  const std::string& path() const { return path_; }

 private:
  bool read_more();

  std::string path_;  // A Path would also keep each of its parts, at several times the size.
  std::string buffer_;
  uint64_t offset_ = 0;  // The buffer starts at this place in the file.
  size_t filled_ = 0;
  size_t start_ = 0;  // The present line starts here in the buffer, and the next one at `next_`.
  size_t size_ = 0;
  size_t next_ = 0;
  uint64_t line_number_ = 0;
  std::string time_;
  std::string error_;
  bool torn_ = false;
  bool at_top_ = true;
};

// Returns the log's last line, or an empty text if that is unfinished. A line that is longer than a
// `stop` record can be loses its start.
std::string last_line(const Path& log);

}  // namespace box::audit
