#pragma once

#include <list>
#include <optional>
#include <vector>

#include "audit/write/journal.hpp"
#include "policy/network.hpp"
#include "proxy/gate/box_network.hpp"
#include "proxy/gate/opaque_tunnel.hpp"

namespace box::proxy {

// Offers ports of the box on the host's loopback, and relays the connections that come to them.
class Publisher {
 public:
  // Takes the host's ports. Throws a Failure if one can't be had.
  Publisher(Loop& loop, audit::Journal& journal, const std::vector<policy::PublishedPort>& ports);

  // Connections wait until this is called. `network` must report nothing once we are destroyed.
  void start(BoxNetwork& network);
  // Returns when a connection was last open, which may be now.
  Instant last_visit() const { return visitors_.empty() ? last_departure_ : now(); }

 private:
  struct Listener {
    policy::PublishedPort port;
    Fd socket;
    std::optional<FdWatch> watch;
  };
  struct Visitor {
    Fd socket;  // This is open until the tunnel takes it.
    std::optional<OpaqueTunnel> tunnel;
  };

  void watch_all();
  void accept(Listener& listener);

  Loop& loop_;
  audit::Journal& journal_;
  BoxNetwork* network_ = nullptr;
  std::list<Listener> listeners_;
  std::list<Visitor> visitors_;
  Instant last_departure_;
  Timer resume_;
};

}  // namespace box::proxy
