#pragma once

#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;

namespace box::proxy::http {

// Decompresses a gzip or zlib stream a step at a time, so that a small input never fills memory.
class Inflater {
 public:
  Inflater();
  ~Inflater();

  // Call this only when needs_input() is true.
  void feed(std::string_view compressed);
  bool needs_input() const { return needs_input_; }
  // Returns the next piece, which may be empty. Throws a BadMessage if the stream is damaged.
  std::string take();
  // Returns true if the input so far is a whole number of streams.
  bool is_whole() const { return is_whole_; }

 private:
  std::unique_ptr<z_stream_s> stream_;
  std::string input_;
  bool needs_input_ = true;
  bool is_whole_ = true;
};

}  // namespace box::proxy::http
