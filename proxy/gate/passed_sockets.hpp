#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/loop/loop.hpp"
#include "proxy/gate/box_messages.hpp"
#include "proxy/gate/box_network.hpp"

namespace box::proxy {

// A box's network as kernel sockets, which its init makes inside the box and passes out. No socket
// of the host's goes the other way, since the box could connect that somewhere else.
class PassedSockets final : public BoxNetwork {
 public:
  // `sockets` must be one for the init's messages, then any for DNS. Throws a Failure if they are
  // not. The init knows of `ports` already.
  PassedSockets(Loop& loop, std::vector<Fd> sockets, const std::vector<uint16_t>& ports);

  void start(Events events) override;
  const std::string& own_name() const override { return own_name_; }
  void expect_port(uint16_t port) override;
  void dial(uint16_t port, std::function<void(Fd stream)> on_done) override;

 private:
  void read_query();
  void read_message();
  void take_message(const BoxMessage& message, Fd stream);
  void send(const BoxMessage& message);
  void flush();

  Events events_;
  std::string own_name_;
  std::set<uint16_t> expected_ports_;
  Fd messages_;
  Fd dns_;
  std::optional<FdWatch> messages_watch_;  // This has no value once the init is gone.
  std::optional<FdWatch> dns_watch_;
  std::deque<BoxMessage> unsent_;
  std::map<uint64_t, std::function<void(Fd)>> dials_;
  uint64_t last_dial_ = 0;
};

}  // namespace box::proxy
