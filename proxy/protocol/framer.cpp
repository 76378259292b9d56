#include "proxy/protocol/framer.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace box::proxy {
namespace {

constexpr size_t kSmallestRead = size_t{64} << 10;
constexpr size_t kLargestRead = size_t{1} << 20;
constexpr size_t kKeptCapacity = size_t{2} << 20;
// A byte order mark and a carriage return don't count towards the limit.
constexpr size_t kFramingBytes = 4;

std::string_view without_framing(std::string_view line) {
  line = without_byte_order_mark(line);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace

void Framer::resize(size_t capacity) {
  // realloc moves a large block's pages instead of copying them, and touches no new ones.
  void* moved = std::realloc(buffer_.get(), capacity + json::kPadding);  // NOLINT(*-no-malloc)
  if (moved == nullptr) throw std::bad_alloc();
  std::ignore = buffer_.release();
  buffer_.reset(static_cast<char*>(moved));
  capacity_ = capacity;
}

void Framer::release() {
  if (start_ == 0) return;
  std::memmove(buffer_.get(), buffer_.get() + start_, end_ - start_);
  end_ -= start_;
  scanned_ -= start_;
  start_ = 0;
  if (capacity_ > kKeptCapacity && end_ < kKeptCapacity) resize(kKeptCapacity);
}

std::span<char> Framer::space() {
  release();
  if (capacity_ - end_ < kSmallestRead) resize(std::max(2 * capacity_, 2 * kSmallestRead));
  return {buffer_.get() + end_, std::min(capacity_ - end_, kLargestRead)};
}

void Framer::finish() {
  space()[0] = '\n';
  filled(1);
}

std::optional<Frame> Framer::next() {
  for (size_t line_end = 0; (line_end = bytes().find('\n', scanned_)) != std::string_view::npos;) {
    const std::string_view raw = bytes().substr(start_, line_end - start_);
    const std::string_view line = without_framing(raw);
    start_ = scanned_ = line_end + 1;
    if (discarding_ || line.size() > limit_) {
      Sniffer sniffer = std::exchange(discarding_, std::nullopt).value_or(Sniffer());
      sniffer.feed(raw);
      return Frame{.too_large = true, .envelopes = sniffer.finish()};
    }
    if (!trim(line).empty()) return Frame{{line}};
  }
  scanned_ = end_;
  if (!discarding_ && end_ - start_ > limit_ + kFramingBytes) discarding_.emplace();
  if (discarding_) {
    discarding_->feed(bytes().substr(start_));
    start_ = end_;
  }
  return std::nullopt;
}

}  // namespace box::proxy
