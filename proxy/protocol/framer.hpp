#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/json/scanner.hpp"
#include "proxy/protocol/sniffer.hpp"

namespace box::proxy {

// One line, without its line end or byte order mark.
struct Frame {
  json::Padded line;
  // A line past the limit is too large, and only its envelopes are kept.
  bool too_large = false;
  std::vector<Envelope> envelopes;
};

// Cuts a stream into lines. It does no I/O: the caller reads into space(), and then calls filled().
class Framer {
 public:
  explicit Framer(size_t limit) : limit_(limit) {}

  std::span<char> space();
  void filled(size_t count) { end_ += count; }
  // Marks the end of the stream, where a last line needs no line end.
  void finish();

  // Returns the next line that is not empty. Its bytes last until space(), finish() or release().
  std::optional<Frame> next();
  // Returns how much has come of a line that has not ended.
  size_t unfinished_bytes() const { return end_ - start_; }

  // Gives back the memory that a large line took.
  void release();

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }  // NOLINT(*-no-malloc)
  };

  void resize(size_t capacity);
  std::string_view bytes() const { return {buffer_.get(), end_}; }

  size_t limit_;
  std::unique_ptr<char, Free> buffer_;
  size_t capacity_ = 0;
  size_t start_ = 0;
  size_t scanned_ = 0;
  size_t end_ = 0;
  std::optional<Sniffer> discarding_;
};

}  // namespace box::proxy
