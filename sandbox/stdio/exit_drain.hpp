#pragma once

#include "proxy/transport/peer.hpp"

namespace box::sandbox {

// Decides when mcp-box may exit once there is no server: when the client has read all its answers.
// A client that was never served first gets the chance to send a request, and so learn why.
class ExitDrain {
 public:
  ExitDrain(Loop& loop, const proxy::Peer& client, bool was_served, Callback on_done);

  // The owner calls this after each turn, and says whether the client has had any answer of ours.
  void check(bool has_sent_own_reply = false);
  // From now on, waits only a moment for a client that is not reading.
  void hurry();

 private:
  const proxy::Peer& client_;
  Callback on_done_;
  Timer listening_;
  Timer deadline_;
  bool shortened_ = false;
};

}  // namespace box::sandbox
