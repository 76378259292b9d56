#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "proxy/gate/keys/replacer.hpp"

namespace box::proxy::http {

// Replaces text in the messages that a WebSocket server sends, however they are split into frames.
// It passes a message on as it arrives, in fragments, and so never holds a whole one.
class WebSocketFilter {
 public:
  // The replacer must outlive the filter.
  explicit WebSocketFilter(const Replacer& replacer) : replacer_(replacer), message_(replacer) {}

  // Takes what it can from the start of `input`. Throws a BadMessage for a frame that is masked,
  // compressed or out of order.
  void pass(std::string_view& input, std::string& output);

 private:
  bool begin_frame(std::string_view& input, std::string& output);
  void pass_payload(std::string_view& input, std::string& output);

  const Replacer& replacer_;
  Replacer::Stream message_;
  uint64_t unread_ = 0;  // This much of the present frame's payload is still to come.
  bool is_final_frame_ = true;
  uint8_t next_opcode_ = 0;  // Only a message's first fragment says whether it is text.
};

}  // namespace box::proxy::http
