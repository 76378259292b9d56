#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "base/loop/loop.hpp"
#include "proxy/gate/init_network.hpp"

namespace box::proxy {

// A box's network as kernel sockets, which its init makes inside the box and passes out. No socket
// of the host's goes the other way, since the box could connect that somewhere else.
class PassedSockets final : public InitNetwork {
 public:
  // `sockets` must be one for the init's messages, then any for DNS. Throws a Failure if they are
  // not. The init knows of `ports` already.
  PassedSockets(Loop& loop, std::vector<Fd> sockets, const std::vector<uint16_t>& ports);

  void start(Events events) override;

 private:
  void read_query();
  void read_message();
  void send(const BoxMessage& message) override;
  void flush();

  Fd messages_;
  Fd dns_;
  std::optional<FdWatch> messages_watch_;  // This has no value once the init is gone.
  std::optional<FdWatch> dns_watch_;
  std::deque<BoxMessage> unsent_;
};

}  // namespace box::proxy
