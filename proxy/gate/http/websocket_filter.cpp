#include "proxy/gate/http/websocket_filter.hpp"

#include <algorithm>
#include <utility>

#include "proxy/gate/http/message_reader.hpp"

namespace box::proxy::http {
namespace {

// RFC 6455 defines these in section 5.2.
constexpr uint8_t kFinalBit = 0x80;
constexpr uint8_t kReservedBits = 0x70;
constexpr uint8_t kOpcodeBits = 0x0F;
constexpr uint8_t kControlBit = 0x08;
constexpr uint8_t kContinuation = 0;
constexpr uint8_t kTwoByteSize = 126;
constexpr uint8_t kEightByteSize = 127;

void append_frame(std::string& output, uint8_t first_byte, std::string_view payload) {
  const size_t size = payload.size();
  const int size_bytes = size < kTwoByteSize ? 0 : size <= UINT16_MAX ? 2 : 8;
  output += static_cast<char>(first_byte);
  output += static_cast<char>(size_bytes == 0   ? size
                              : size_bytes == 2 ? kTwoByteSize
                                                : kEightByteSize);
  for (int at = size_bytes - 1; at >= 0; --at) output += static_cast<char>(size >> (8 * at));
  output += payload;
}

}  // namespace

void WebSocketFilter::pass(std::string_view& input, std::string& output) {
  while (!input.empty()) {
    if (unread_ > 0) {
      pass_payload(input, output);
    } else if (!begin_frame(input, output)) {
      return;
    }
  }
}

// Returns false if it needs more input. It passes a control frame on whole.
bool WebSocketFilter::begin_frame(std::string_view& input, std::string& output) {
  if (input.size() < 2) return false;
  const auto first = static_cast<uint8_t>(input[0]);
  const auto second = static_cast<uint8_t>(input[1]);
  const bool is_control = (first & kControlBit) != 0;
  if ((first & kReservedBits) != 0 || second > kEightByteSize ||
      (is_control ? second >= kTwoByteSize
                  : ((first & kOpcodeBits) == kContinuation) == is_final_frame_))
    throw BadMessage("a WebSocket frame is masked, compressed or out of order");
  const size_t more = is_control                 ? second
                      : second == kTwoByteSize   ? 2
                      : second == kEightByteSize ? 8
                                                 : 0;
  if (input.size() < 2 + more) return false;
  const std::string_view rest = input.substr(2, more);
  input.remove_prefix(2 + more);
  if (is_control) {
    append_frame(output, first, replacer_.replaced(std::string(rest)));
    return true;
  }
  unread_ = rest.empty() ? second : 0;
  for (const unsigned char byte : rest) unread_ = unread_ << 8U | byte;
  if (is_final_frame_) next_opcode_ = first & kOpcodeBits;
  is_final_frame_ = (first & kFinalBit) != 0;
  if (unread_ == 0) pass_payload(input, output);
  return true;
}

void WebSocketFilter::pass_payload(std::string_view& input, std::string& output) {
  const std::string_view piece = input.substr(0, std::min<uint64_t>(unread_, input.size()));
  input.remove_prefix(piece.size());
  unread_ -= piece.size();
  const bool ends_message = unread_ == 0 && is_final_frame_;
  const std::string payload = message_.pass(piece, ends_message);
  if (payload.empty() && !ends_message) return;
  const uint8_t opcode = std::exchange(next_opcode_, kContinuation);
  append_frame(output, ends_message ? opcode | kFinalBit : opcode, payload);
}

}  // namespace box::proxy::http
