#pragma once

#include <string>

#include "proxy/relay.hpp"

namespace box::cli {

// Decides when to leave once there is no server: when the client has all its answers, and has had
// the chance to ask why, if the server never served it.
class Farewell {
 public:
  Farewell(Loop& loop, const proxy::Relay& relay, Callback on_done);

  // For each of the relay's turns.
  void check();
  // Wait only a moment for a client that is not reading.
  void hurry();

 private:
  const proxy::Relay& relay_;
  Callback on_done_;
  Timer listening_;
  Timer deadline_;
  bool shortened_ = false;
};

// With no sandbox at all: answers the client's first requests with the reason.
void turn_client_away(const std::string& reason);

}  // namespace box::cli
