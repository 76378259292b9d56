#pragma once

#include "proxy/conversation/client_requests.hpp"
#include "proxy/conversation/client_setup.hpp"

namespace box::proxy {

// Puts the questions about hosts to the client, one at a time, and only while a call is open.
class HostPrompts {
 public:
  HostPrompts(const Context& context, const ClientSetup& client, ClientRequests& requests,
              ParkedCalls& parked)
      : context_(context), client_(client), requests_(requests), parked_(parked) {}

  // Returns true if a new question would reach the client.
  bool can_ask() const { return !client_.has_left() && requests_.newest(is_askable) != nullptr; }
  // Withdraws a question that has ended, and shows the next.
  void update(Instant time);

  // Returns true if a legacy client's reply answers our question.
  bool take_reply(const Message& reply);
  // Takes a modern client's repeat of a call, for which ParkedCalls::claims() is true. Returns
  // false if no parked call is this very one.
  bool take_repeat(const Message& call);

 private:
  static bool is_askable(const OpenRequest& request) { return request.askable.has_value(); }

  void show(uint64_t number, const std::string& text, Instant time);

  const Context& context_;
  const ClientSetup& client_;
  ClientRequests& requests_;
  ParkedCalls& parked_;
  uint64_t shown_ = 0;          // This is the number of the question that the client has, or 0.
  std::string elicitation_id_;  // A legacy client was asked under this id, which is JSON text.
};

}  // namespace box::proxy
