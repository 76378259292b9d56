#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>

namespace box {

// Builds a text from many small pieces. std::string makes a library call for each piece, which
// would be most of an audit record's cost.
class TextBuffer {
 public:
  // NOLINTNEXTLINE(*-member-init): only what is written is read.
  TextBuffer() {}
  TextBuffer(const TextBuffer& other) : TextBuffer() { *this += other.view(); }
  TextBuffer& operator=(const TextBuffer&) = delete;

  [[gnu::always_inline]] TextBuffer& operator+=(std::string_view text) {
    if (!text.empty()) std::memcpy(extend(text.size()), text.data(), text.size());
    return *this;
  }

  TextBuffer& operator+=(char c) {
    *extend(1) = c;
    return *this;
  }

  template <typename Integer>
  void append_number(Integer number) {
    constexpr size_t kLongest = 20;
    char* start = extend(kLongest);
    size_ = std::to_chars(start, start + kLongest, number).ptr - data_;
  }

  std::string_view view() const { return {data_, size_}; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void remove_prefix(size_t count) {
    size_ -= count;
    std::memmove(data_, data_ + count, size_);
  }

 private:
  char* extend(size_t count) {
    if (capacity_ - size_ < count) grow(count);
    size_ += count;
    return data_ + size_ - count;
  }

  [[gnu::noinline]] void grow(size_t count) {
    capacity_ = 2 * (size_ + count);
    std::unique_ptr<char[]> larger(new char[capacity_]);
    std::memcpy(larger.get(), data_, size_);
    heap_ = std::move(larger);
    data_ = heap_.get();
  }

  std::array<char, 320> first_;
  std::unique_ptr<char[]> heap_;
  char* data_ = first_.data();
  size_t size_ = 0;
  size_t capacity_ = first_.size();
};

}  // namespace box
