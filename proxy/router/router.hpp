#pragma once

#include "proxy/router/parts.hpp"

namespace box::proxy {

// Presents several servers, each behind its own conversation, to the client as one. A conversation
// sees its server's own names, and the client's own ids and generation. The router does no I/O, and
// reads no clock.
class Router {
 public:
  using Actions = RouterActions;
  using Setup = RouterSetup;

  Router(const Setup& setup, Actions& actions) : parts_(setup, actions) {}

  void from_client(const Frame& frame, Instant time);
  // Takes a message that this server's conversation has passed on or, if `own`, has made itself.
  // `parsed` is the conversation's reading of the line, or null if it made or changed the line.
  void from_server(size_t server, std::string_view line, Instant time, bool own = false,
                   const Message* parsed = nullptr);
  // The server is gone for good. What its conversation left unanswered fails with the reason.
  void server_ended(size_t server, const std::string& reason, Instant time);
  // The client's input has ended, so it can reply to no more of the servers' requests.
  void client_ended();
  // The owner calls this at next_deadline().
  void expire(Instant time);

  Instant next_deadline() const { return parts_.fan_outs.next_deadline(); }
  // Returns true if the client is owed a reply. A stream does not count.
  bool busy() const { return !parts_.routes.empty() || !parts_.fan_outs.empty(); }
  audit::Journal& journal() { return parts_.rejector.journal(); }

 private:
  void client_request(const Message& request, Instant time);
  bool admit(const Message& request, Instant time);
  void client_notification(const Message& notification);
  void server_message(size_t server, const Message& message, Instant time, bool own);
  void server_request(size_t server, const Message& request);
  void server_notification(size_t server, const Message& notification);
  void resume_ready(Instant time);

  RouterParts parts_;
  MessageParser client_parser_{Side::client};
  MessageParser server_parser_{Side::server};
  bool client_ended_ = false;
};

}  // namespace box::proxy
