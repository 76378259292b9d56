#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// These are the frames in which mcp-box and its init share one stream. The init is built with this
// folder too, so its code throws nothing and needs nothing else of ours.
namespace box::stream {

using ChannelId = uint32_t;

inline constexpr ChannelId kNoChannel = 0;
// These three exist from the start. The init opens the others, with ever higher numbers.
inline constexpr ChannelId kStdin = 1;
inline constexpr ChannelId kStdout = 2;
inline constexpr ChannelId kStderr = 3;

inline constexpr size_t kHeaderBytes = 8;
inline constexpr size_t kMaxDataBytes = size_t{128} << 10U;
inline constexpr size_t kMaxMessageBytes = 2048;

// A header is the type in one byte, `amount` in three and `channel` in four, low bytes first.
struct Frame {
  enum class Type : uint8_t {
    data,     // `amount` bytes of the channel follow.
    end,      // The sender has no more bytes for the channel.
    reset,    // The sender has dropped the channel.
    credit,   // The sender has passed on `amount` bytes of the channel, and has room for as many.
    receipt,  // The sender has received `amount` more bytes of messages and connections.
    message,  // `amount` bytes for the gate follow. If there is a channel, this opens it.
    notice,   // `amount` is a Notice.
  };

  std::array<char, kHeaderBytes> header() const;

  Type type = Type::data;
  ChannelId channel = kNoChannel;
  uint32_t amount = 0;
  std::string_view payload = {};
};

enum class Notice : uint8_t {
  started,        // The init runs.
  terminate,      // The init is to end the server.
  server_killed,  // A signal ended the server while the init lived.
};

// Turns bytes into frames. It keeps one header and one message at most.
class FrameReader {
 public:
  // Takes bytes off the input until they make a frame. A message comes whole, and data comes in as
  // many frames as it has arrived in. The payload is valid until the next call.
  std::optional<Frame> next(std::string_view& input);
  // Returns true once a header had an unknown type or was past a limit. No frame comes after that.
  bool has_failed() const { return has_failed_; }

 private:
  bool collect(std::string_view& input, size_t size);

  std::string collected_;
  std::string message_;
  std::optional<Frame> open_;  // Its payload is still to come.
  bool has_failed_ = false;
};

}  // namespace box::stream
