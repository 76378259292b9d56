#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/os/fd.hpp"
#include "policy/address.hpp"
#include "proxy/gate/dns.hpp"

namespace box::proxy {

// Tells the gate what a box does on its network, and decides nothing itself. A stream is a
// non-blocking socket that carries one connection's bytes.
class BoxNetwork {
 public:
  struct Events {
    // The box has asked for a name. `reply` may be called later, or never.
    std::function<void(const DnsQuery& query, DnsReply reply)> on_query;
    // The box is about to connect. If this returns false, that fails as it would with no gate. Not
    // every connection is announced this way.
    std::function<bool(const policy::Address& address, uint16_t port)> on_attempt;
    // The box has opened a connection.
    std::function<void(Fd stream, const policy::Address& address, uint16_t port)> on_connection;
    // The box has reached a listener of its own, on a port that it had tried before.
    std::function<void(uint16_t port)> on_own_port;
  };

  virtual ~BoxNetwork() = default;
  // The events come from the loop, from now until the network is destroyed.
  virtual void start(Events events) = 0;
  // Returns the box's own host name, which is filled in before the first look-up.
  virtual const std::string& own_name() const = 0;
  // Says that a rule names this port. Where attempts can't be seen, only such ports lead out.
  virtual void expect_port(uint16_t port) = 0;
  // Connects to a port in the box. `on_done` comes from the loop, with a closed Fd on failure.
  virtual void dial(uint16_t port, std::function<void(Fd stream)> on_done) = 0;
};

}  // namespace box::proxy
