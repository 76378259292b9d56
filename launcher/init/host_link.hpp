#pragma once

#include <poll.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "launcher/init/descriptor.hpp"
#include "launcher/init/orders.hpp"
#include "proxy/gate/box_messages.hpp"

namespace box::init {

using proxy::BoxMessage;
using Streams = std::array<Descriptor, kStreams>;

// Stands for the init's transport to mcp-box. Once it has its orders, it never waits for mcp-box.
class HostLink {
 public:
  virtual ~HostLink() = default;

  virtual const Orders& orders() const = 0;
  // Returns the server's stdin, stdout and stderr, once.
  virtual Streams take_streams() = 0;

  // The message to the gate may carry a socket.
  virtual void send(const BoxMessage& message, Descriptor carried) = 0;
  // Returns nothing if no message of the gate's waits.
  virtual std::optional<BoxMessage> receive() = 0;
  virtual bool reaches_gate() const = 0;
  // Returns true while no new connection should be accepted.
  virtual bool is_behind() const = 0;

  virtual void add_wanted_events(std::vector<pollfd>& watched) = 0;
  // Acts on those events. Returns true if there may be news from the gate.
  virtual bool work(std::span<const pollfd> events) = 0;

  // Returns true once mcp-box has asked for the server's end, or is gone.
  virtual bool wants_end() const = 0;
  virtual void report_server_killed() = 0;
  // These say whether the init's exit would lose what the server has written.
  virtual bool holds_output() const = 0;
  virtual bool holds_traffic() const = 0;
};

// These two receive the orders and open the box's name server, or end the process.
std::unique_ptr<HostLink> open_direct_link();
std::unique_ptr<HostLink> open_shared_link();

// Returns the first message to the gate.
BoxMessage hello();
// Returns the UDP socket that the box's look-ups come to. It is closed if there is no gate.
Descriptor name_server_socket(const Orders& orders);

}  // namespace box::init
