#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>

#include "proxy/gate/http/head.hpp"

namespace box::proxy::http {

// A message's head can have this many bytes, as can a chunk's header and a body's trailers.
inline constexpr size_t kMaxHeadBytes = 65'000;

// This is thrown for a message that the gate can't pass on safely. Its text is a phrase that says
// why, and never repeats a part of the message.
struct BadMessage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads one HTTP/1 message, with Boost.Beast's parser. Its methods throw a BadMessage.
class MessageReader {
 public:
  enum class Kind { request, response, response_to_head };

  static std::unique_ptr<MessageReader> make(Kind kind);
  virtual ~MessageReader() = default;

  // Each of these two takes what it can from the start of `input`. The caller keeps the rest, and
  // offers it again with more.
  // Returns true once the head is whole, and fills it in.
  virtual bool read_head(std::string_view& input, Head& head) = 0;
  // Returns the next piece of the body, which points into the input. It is empty if none is there.
  virtual std::string_view read_body(std::string_view& input) = 0;

  virtual bool is_done() const = 0;
};

}  // namespace box::proxy::http
