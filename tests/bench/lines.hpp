#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

// The least I/O that a peer can do, so that the path between two is what gets measured.
namespace bench {

inline void write_stdout(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count <= 0) _exit(1);
    bytes.remove_prefix(count);
  }
}

class Lines {
 public:
  // Reads once, and visits each line that is then whole. False at the end of stdin.
  template <typename Visit>
  bool read_once(const Visit& visit) {
    if (filled_ == buffer_.size()) buffer_.resize(std::max<size_t>(size_t{4} << 20, 2 * filled_));
    const ssize_t count = read(STDIN_FILENO, &buffer_[filled_], buffer_.size() - filled_);
    if (count <= 0) return false;
    const std::string_view bytes(buffer_.data(), filled_ + count);
    size_t start = 0;
    for (size_t end = filled_; (end = bytes.find('\n', end)) != std::string_view::npos;
         start = ++end) {
      visit(bytes.substr(start, end - start));
    }
    filled_ = bytes.size() - start;
    if (start > 0) std::memmove(buffer_.data(), &buffer_[start], filled_);
    return true;
  }

 private:
  std::string buffer_;
  size_t filled_ = 0;
};

// The number after the key, in a line's first bytes; 0 if there is none.
inline size_t number_after(std::string_view key, std::string_view line) {
  const size_t at = line.substr(0, 200).find(key);
  return at == std::string_view::npos ? 0 : std::strtoull(&line[at + key.size()], nullptr, 10);
}

}  // namespace bench
