#pragma once

#include <list>
#include <optional>
#include <vector>

#include "base/loop/loop.hpp"
#include "proxy/gate/box_network.hpp"

namespace box::proxy {

// A box's network as kernel sockets, which its init has made inside the box and passed out.
class PassedSockets final : public BoxNetwork {
 public:
  // `sockets` must be one for DNS, then a listener for each port. Throws a Failure if they are not.
  PassedSockets(Loop& loop, std::vector<Fd> sockets, const std::vector<uint16_t>& ports);

  void start(Events events) override;

 private:
  struct Socket {
    Fd fd;
    std::optional<FdWatch> watch;
  };

  void watch_all();
  void reply_to_query(int socket) const;
  void accept(Socket& listener, uint16_t port);

  Events events_;
  std::list<Socket> sockets_;
  Timer resume_;
};

}  // namespace box::proxy
