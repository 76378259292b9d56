#include "base/stream/write_queue.hpp"

#include <unistd.h>

#include <cerrno>

namespace box::stream {
namespace {

// Small writes are joined up to this size, so that a flood of them takes no more memory than its
// bytes.
constexpr size_t kJoinedBytes = size_t{16} << 10U;

}  // namespace

void WriteQueue::add(std::string_view bytes) {
  if (is_broken_ || bytes.empty()) return;
  if (chunks_.empty() || chunks_.back().size() + bytes.size() > kJoinedBytes)
    chunks_.emplace_back();
  chunks_.back() += bytes;
  size_ += bytes.size();
}

size_t WriteQueue::write(std::string_view bytes) {
  const size_t taken = empty() ? write_now(bytes) : 0;
  add(bytes.substr(taken));
  return taken;
}

size_t WriteQueue::flush() {
  const size_t before = size_;
  while (!chunks_.empty()) {
    std::string& first = chunks_.front();
    const size_t taken = write_now(first);
    size_ -= taken;
    first.erase(0, taken);
    if (!first.empty()) break;
    chunks_.pop_front();
  }
  const size_t taken = before - size_;
  if (is_broken_) {
    chunks_.clear();
    size_ = 0;
  }
  return taken;
}

size_t WriteQueue::write_now(std::string_view bytes) {
  if (is_broken_) return 0;
  const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
  if (count >= 0) return count;
  is_broken_ = errno != EAGAIN && errno != EINTR;
  return 0;
}

}  // namespace box::stream
