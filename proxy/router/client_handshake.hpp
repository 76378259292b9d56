#pragma once

#include <optional>
#include <string>

#include "proxy/protocol/generation.hpp"
#include "proxy/router/server_table.hpp"

namespace box::proxy {

// The handshake between a router and its client. It knows the client's generation, and makes one
// reply out of the servers' handshakes.
class ClientHandshake {
 public:
  ClientHandshake(const ServerTable& servers, bool always_modern)
      : servers_(servers), may_turn_down_discovery_(!always_modern) {}

  // Takes the generation of a request. Returns false if that breaks with an earlier request, or
  // repeats `initialize`. A `server/discover` commits the client to nothing.
  bool accept(const Message& request, Generation generation);
  // The servers are being asked for their handshakes. A client that skipped its own waits for none.
  void begin(bool client_waits) { is_done_ = !client_waits; }
  // Returns the reply to the client's `initialize` or `server/discover`.
  std::string finish(const Message& request);

  // Returns nothing before the first request.
  std::optional<Generation> generation() const { return generation_; }
  // Returns true if the client may be sent notifications.
  bool is_done() const { return is_done_; }

 private:
  bool is_better_served_as_legacy(const Message& request) const;

  const ServerTable& servers_;
  bool may_turn_down_discovery_;
  std::optional<Generation> generation_;
  bool only_discovery_ = true;  // Nothing but `server/discover` has come.
  bool is_done_ = false;
};

}  // namespace box::proxy
