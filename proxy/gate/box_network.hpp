#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/os/fd.hpp"
#include "proxy/gate/dns.hpp"

namespace box::proxy {

// Tells the gate what a box does on its network, and decides nothing itself.
class BoxNetwork {
 public:
  struct Events {
    // The box has asked for a name. This returns the DNS reply.
    std::function<std::string(const DnsQuery& query)> on_query;
    // The box has opened a connection to this IPv4 address and port, both in host byte order.
    // `stream` is a non-blocking socket that carries the connection's bytes.
    std::function<void(Fd stream, uint32_t address, uint16_t port)> on_connection;
  };

  virtual ~BoxNetwork() = default;
  // The events come from the loop, from now until the network is destroyed.
  virtual void start(Events events) = 0;
};

}  // namespace box::proxy
