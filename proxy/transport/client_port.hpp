#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "proxy/protocol/framer.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Returns the next frame of one read, or nothing after the last. A turn is the handling of one
// read, and the frames' bytes last until it ends.
using NextFrame = std::function<std::optional<Frame>()>;
inline std::optional<Frame> no_frames() {
  return std::nullopt;
}

// Where a relay writes to its client: real pipes, or a router that stands for the client.
class ClientPort {
 public:
  virtual ~ClientPort() = default;

  // `own` marks a message that mcp-box made. `parsed` is the line's reading, or null.
  virtual void send(std::string_view line, bool own, const Message* parsed) = 0;
  // All of this turn's messages have been sent. `pause` asks to stop reading from this end for now.
  virtual void end_turn(bool pause) = 0;
  // Returns true while this end is slow to take what it is sent.
  virtual bool congested() const = 0;
  virtual bool input_ended() const = 0;
};

}  // namespace box::proxy
