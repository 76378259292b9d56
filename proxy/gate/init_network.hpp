#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "proxy/gate/box_messages.hpp"
#include "proxy/gate/box_network.hpp"

namespace box::proxy {

// A box's network as its init reports it in BoxMessages. A subclass carries those, the look-ups and
// the connections.
class InitNetwork : public BoxNetwork {
 public:
  const std::string& own_name() const final { return own_name_; }
  void expect_port(uint16_t port) final;
  void dial(uint16_t port, std::function<void(Fd stream)> on_done) final;

 protected:
  // The init knows of `ports` already.
  explicit InitNetwork(const std::vector<uint16_t>& ports)
      : expected_ports_(ports.begin(), ports.end()) {}

  virtual void send(const BoxMessage& message) = 0;
  void set_events(Events events) { events_ = std::move(events); }
  // `stream` is closed if the message carries no connection.
  void take_message(const BoxMessage& message, Fd stream);
  // `reply` gets a datagram, if the packet is a query.
  void take_query(std::string_view packet, DnsReply reply) const;

 private:
  Events events_;
  std::string own_name_;
  std::set<uint16_t> expected_ports_;
  std::map<uint64_t, std::function<void(Fd)>> dials_;
  uint64_t last_dial_ = 0;
};

}  // namespace box::proxy
