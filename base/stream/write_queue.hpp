#pragma once

#include <deque>
#include <string>
#include <string_view>

namespace box::stream {

// Writes to a non-blocking descriptor, and keeps in order what that can't take yet.
class WriteQueue {
 public:
  explicit WriteQueue(int descriptor) : descriptor_(descriptor) {}

  // Keeps the bytes for the next flush().
  void add(std::string_view bytes);
  // These two return how many bytes the descriptor took.
  size_t write(std::string_view bytes);
  size_t flush();

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  // Returns true if a write has failed. The queue is empty from then on.
  bool is_broken() const { return is_broken_; }

 private:
  size_t write_now(std::string_view bytes);

  int descriptor_;
  std::deque<std::string> chunks_;
  size_t size_ = 0;
  bool is_broken_ = false;
};

}  // namespace box::stream
