#include "base/stream/frame.hpp"

#include <utility>

namespace box::stream {
namespace {

Frame frame_from(std::string_view header) {
  uint64_t bits = 0;
  for (size_t at = kHeaderBytes; at-- > 0;) bits = bits << 8U | static_cast<uint8_t>(header[at]);
  return {.type = static_cast<Frame::Type>(bits & 0xFFU),
          .channel = static_cast<ChannelId>(bits >> 32U),
          .amount = static_cast<uint32_t>(bits >> 8U & 0xFFFFFFU)};
}

bool is_within_limits(const Frame& frame) {
  if (frame.type == Frame::Type::data) return frame.amount > 0 && frame.amount <= kMaxDataBytes;
  if (frame.type == Frame::Type::message) return frame.amount <= kMaxMessageBytes;
  if (frame.type == Frame::Type::notice)
    return frame.amount <= static_cast<uint32_t>(Notice::server_killed);
  return frame.type < Frame::Type::notice;
}

}  // namespace

std::array<char, kHeaderBytes> Frame::header() const {
  uint64_t bits = uint64_t{channel} << 32U | uint64_t{amount} << 8U | static_cast<uint8_t>(type);
  std::array<char, kHeaderBytes> bytes{};
  for (char& byte : bytes) byte = static_cast<char>(std::exchange(bits, bits >> 8U));
  return bytes;
}

// Returns true once `size` bytes have been collected.
bool FrameReader::collect(std::string_view& input, size_t size) {
  const std::string_view part = input.substr(0, size - collected_.size());
  collected_ += part;
  input.remove_prefix(part.size());
  return collected_.size() == size;
}

std::optional<Frame> FrameReader::next(std::string_view& input) {
  if (!open_) {
    if (has_failed_ || !collect(input, kHeaderBytes)) return std::nullopt;
    const Frame frame = frame_from(collected_);
    collected_.clear();
    has_failed_ = !is_within_limits(frame);
    if (has_failed_) return std::nullopt;
    if (frame.type != Frame::Type::data && frame.type != Frame::Type::message) return frame;
    open_ = frame;
  }
  Frame frame = *open_;
  if (frame.type == Frame::Type::message) {
    if (!collect(input, frame.amount)) return std::nullopt;
    message_ = std::exchange(collected_, {});
    frame.payload = message_;
  } else {
    if (input.empty()) return std::nullopt;
    frame.payload = input.substr(0, frame.amount);
    input.remove_prefix(frame.payload.size());
  }
  frame.amount = static_cast<uint32_t>(frame.payload.size());
  open_->amount -= frame.amount;
  if (open_->amount == 0) open_.reset();
  return frame;
}

}  // namespace box::stream
