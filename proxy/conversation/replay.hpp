#pragma once

#include "proxy/conversation/open_requests.hpp"
#include "proxy/conversation/own_requests.hpp"

namespace box::proxy {

// Tells a new server what the client set up with the ones before it, unseen by the client: the
// handshake, then settings and subscriptions, then the open streams.
class Replay {
 public:
  Replay(const Context& context, const ClientSetup& client, OwnRequests& requests,
         const OpenRequests& client_requests)
      : context_(context),
        client_(client),
        requests_(requests),
        client_requests_(client_requests) {}

  // Begins with `initialize`. If the client sent none, the replay is done when this returns.
  void begin(Instant time);
  // Takes the server's reply to `initialize`, and sends the rest.
  void finish();
  void reset();
  bool is_done() const { return is_done_; }

  // Returns true, once in every 30 s, while the server leaves `initialize` unanswered.
  bool expire(Instant time);
  Instant deadline() const { return deadline_; }
  // Returns true if a stream's acknowledgement is one that the client has had from another server.
  bool take_acknowledgement();

 private:
  const Context& context_;
  const ClientSetup& client_;
  OwnRequests& requests_;
  const OpenRequests& client_requests_;
  Instant deadline_ = Instant::max();
  size_t repeated_streams_ = 0;
  bool is_done_ = false;
};

}  // namespace box::proxy
