#pragma once

#include <poll.h>

#include <optional>
#include <utility>
#include <vector>

#include "launcher/init/descriptor.hpp"
#include "launcher/init/orders.hpp"
#include "proxy/gate/box_messages.hpp"

namespace box::init {

using proxy::BoxMessage;

// Holds the init's end of its messages with the gate. It never waits for the gate.
class GateLink {
 public:
  // Makes the gate's sockets inside the box, and hands them to mcp-box, or ends the process.
  explicit GateLink(const Orders& orders);

  // The message may carry a socket, which is closed here once it is sent.
  void send(const BoxMessage& message, Descriptor carried = {});
  // Sends what had to wait.
  void flush();
  // Returns nothing if no message waits.
  std::optional<BoxMessage> receive();

  bool is_open() const { return static_cast<bool>(socket_); }
  bool is_behind() const { return !unsent_.empty(); }
  pollfd wanted_events() const;

 private:
  Descriptor socket_;
  std::vector<std::pair<BoxMessage, Descriptor>> unsent_;
};

}  // namespace box::init
