#pragma once

#include <cstddef>
#include <string_view>

namespace box::proxy {

// Reads a network format's fields. Past the end it gives zeros and empty text, and is no longer ok.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(size_t size) {
    ok_ = ok_ && size <= rest_.size();
    const std::string_view taken = ok_ ? rest_.substr(0, size) : "";
    rest_.remove_prefix(ok_ ? size : rest_.size());
    return taken;
  }

  // Reads a big-endian number of `size` bytes.
  size_t number(size_t size) {
    size_t value = 0;
    for (const char byte : take(size)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  // Reads a length of `size` bytes, and returns that many of the bytes that follow.
  std::string_view counted(size_t size) { return take(number(size)); }

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace box::proxy
