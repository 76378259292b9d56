#pragma once

#include <poll.h>

#include <cstdint>
#include <vector>

#include "launcher/init/endpoint.hpp"

namespace box::init {

// Listens in the box for the connections that go to the gate. A port is usually open only from a
// connect() call until its connection arrives, so that the server may use every port itself.
class GatePorts {
 public:
  struct Accepted {
    Endpoint destination;
    Descriptor socket;
  };

  // Holds both ends of a connection that stands in for one that the box has no route for.
  struct Pair {
    Descriptor callers;
    Descriptor gates;
  };

  // Listens at the endpoint for one more connection. Returns false if that can't be done.
  bool expect_connection(const Endpoint& endpoint, int64_t time);
  // Listens on this port of every IPv4 address, from now on.
  void keep_open(uint16_t port);
  bool is_kept_open(const Endpoint& endpoint) const;
  // Returns true if a connection to the endpoint would come to us.
  bool listens_at(const Endpoint& endpoint) const;

  // Takes a waiting connection from each port, and closes the ports that are no longer needed.
  std::vector<Accepted> accept_all(int64_t time);
  // Returns closed descriptors on failure. `family` is that of the caller's end.
  Pair make_pair(int family);

  void add_wanted_events(std::vector<pollfd>& watched) const;
  bool expects_connection() const;

 private:
  struct Port {
    Endpoint endpoint;
    Descriptor listener;
    unsigned expected = 0;
    int64_t deadline = INT64_MAX;
  };

  std::vector<Port> ports_;
  Descriptor pair_listener_;
};

}  // namespace box::init
