#pragma once

#include <string>

#include "proxy/transport/peer.hpp"

namespace box::sandbox {

// Decides when to leave once there is no server: when the client has all its answers, and has had
// the chance to ask why, if the server never served it.
class ExitDrain {
 public:
  ExitDrain(Loop& loop, const proxy::Peer& client, bool was_served, Callback on_done);

  // For each turn, with whether the client has had any answer of ours.
  void check(bool has_answered = false);
  // Wait only a moment for a client that is not reading.
  void hurry();

 private:
  const proxy::Peer& client_;
  Callback on_done_;
  Timer listening_;
  Timer deadline_;
  bool shortened_ = false;
};

// With no sandbox at all: answers the client's first requests with the reason.
void turn_client_away(const std::string& reason);

}  // namespace box::sandbox
