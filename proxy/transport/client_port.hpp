#pragma once

#include <string_view>

namespace box::proxy {

// The client's end of a relay: real pipes, or a router that stands for the client.
class ClientPort {
 public:
  virtual ~ClientPort() = default;
  // `own` marks a message that we made, in answer to one from this end.
  virtual void send(std::string_view line, bool own) = 0;
  // All of this turn's messages were sent. `pause` says that the other end is behind.
  virtual void end_turn(bool pause) = 0;
  virtual bool congested() const = 0;
  virtual bool input_ended() const = 0;
};

}  // namespace box::proxy
