#include "base/loop/output.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/os/system.hpp"

namespace box {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;
constexpr size_t kCongestedBytes = size_t{256} << 10;

}  // namespace

Output::Output(Loop& loop, Fd fd, Callback on_change)
    : fd_(std::move(fd)),
      on_change_(std::move(on_change)),
      watch_(loop, fd_.get(), [this] { on_ready(); }) {
  watch_.wait(FdWatch::For::hang_up);
}

void Output::write(std::string_view bytes) {
  if (bytes.size() >= kChunkBytes) {
    flush();
    if (empty()) bytes.remove_prefix(write_now(bytes));
  }
  if (broken_) return;

  // In chunks, so that memory goes back as a large message leaves.
  while (!bytes.empty()) {
    if (chunks_.empty() || chunks_.back().size() == kChunkBytes) chunks_.emplace_back();
    const std::string_view part = bytes.substr(0, kChunkBytes - chunks_.back().size());
    chunks_.back() += part;
    queued_ += part.size();
    bytes.remove_prefix(part.size());
  }
}

size_t Output::write_now(std::string_view bytes) {
  if (broken_) return 0;
  const ssize_t count = ::write(fd_.get(), bytes.data(), bytes.size());
  if (count >= 0) return count;
  if (errno != EAGAIN && errno != EINTR) {
    broken_ = true;
    watch_.wait(FdWatch::For::writing);  // Ready at once, so the owner hears of it.
  }
  return 0;
}

void Output::flush() {
  while (!empty()) {
    std::string& first = chunks_.front();
    const size_t count = write_now(std::string_view(first).substr(sent_of_first_));
    queued_ -= count;
    sent_of_first_ += count;
    if (sent_of_first_ < first.size()) break;
    sent_of_first_ = 0;
    if (empty()) {
      first.clear();  // Kept for the next message.
    } else {
      chunks_.pop_front();
    }
  }
  if (broken_) {
    chunks_.clear();
    queued_ = 0;
  } else {
    watch_.wait(empty() ? FdWatch::For::hang_up : FdWatch::For::writing);
  }
  congested_ = queued_ > (congested_ ? kCongestedBytes / 2 : kCongestedBytes);
}

void Output::on_ready() {
  if (empty() && reader_has_left(fd_.get())) broken_ = true;
  flush();
  if (broken_) watch_.wait(FdWatch::For::nothing);
  const Callback on_change = on_change_;  // It may destroy us.
  on_change();
}

}  // namespace box
