#pragma once

#include "policy/judge.hpp"
#include "proxy/conversation/server_side.hpp"

namespace box::proxy {

// Decides what becomes of each line from the client: it is refused, answered from the cache, made
// to wait, or recorded and queued for the server.
class ClientSide {
 public:
  ClientSide(Parts& parts, ServerSide& server_side)
      : parts_(parts),
        context_(parts.context),
        server_side_(server_side),
        judge_(context_.policy) {}

  void take(const Frame& frame, Instant time);
  // Judges again the messages that had to wait, and have been released.
  void take_released(Instant time);

 private:
  void take_line(json::Padded line, const PriorDecisions& prior, Instant time);
  void record_client(const Message& message);
  void take_repeat_of_parked(const Message& call);
  bool cancel_parked(json::View id, Instant time);
  bool answer_from_cache(const Message& message, Instant time);
  void take_request(const Message& request, const PriorDecisions& prior, Instant time);
  std::optional<Denial> check(const Message& request, std::string_view tool,
                              const PriorDecisions& prior);
  bool clear_call(const Message& call, const std::string& target, audit::Subject& subject,
                  const PriorDecisions& prior, Instant time);
  void take_setup(const Message& request);
  void admit(const Message& request, const audit::Subject& subject, Instant time);
  void cancel(json::View id, Instant time);

  Parts& parts_;
  const Context& context_;
  ServerSide& server_side_;
  MessageParser parser_{Side::client};
  policy::Judge judge_;
  bool knows_client_ = false;
};

}  // namespace box::proxy
