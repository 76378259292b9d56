#include "proxy/router/router.hpp"

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/router/dispatch.hpp"

namespace box::proxy {

void Router::from_client(const Frame& frame, Instant time) {
  using Kind = Message::Kind;
  const Message message = frame.too_large ? Message() : client_parser_.parse(frame.line);
  if (message.kind == Kind::reply) {
    parts_.questions.take_reply(message);
  } else if (message.kind == Kind::notification && message.method.starts_with("notifications/")) {
    client_notification(message);
  } else if (message.kind == Kind::request || message.kind == Kind::notification) {
    if (admit(message, time)) client_request(message, time);
    resume_ready(time);
  } else {
    parts_.rejector.refuse_malformed(frame, time);
    for (const Envelope& envelope : frame.too_large ? frame.envelopes : sniff(message.line)) {
      if (envelope.is_reply())
        parts_.questions.fail(json::View(envelope.id), ErrorCode::invalid_request,
                              "the client's reply was malformed or too large");
    }
  }
}

// Returns false if the request was refused, replied to, or held as a handshake. The first request
// begins the servers' handshakes even if the client skips its own.
bool Router::admit(const Message& request, Instant time) {
  if (request.id && (parts_.routes.contains(request.id) || parts_.fan_outs.contains(request.id) ||
                     parts_.subscriptions.streams().contains(request.id))) {
    parts_.rejector.refuse(request, "protocol.id", ErrorCode::invalid_request,
                           "the message was refused: a request with its id is still open");
    return false;
  }
  const bool is_discovery = request.method == "server/discover";
  const Generation generation = is_discovery ? Generation::modern : generation_of(request);
  std::string reply = generation == Generation::modern ? refusal_of_revision(request) : "";
  if (generation == Generation::legacy && request.method == "ping")
    reply = result_reply(request.id, "{}");
  if (!reply.empty()) {
    if (request.id) parts_.actions.to_client(reply, true);
    return false;
  }
  const std::optional<Generation> before = parts_.handshake.generation();
  if (!parts_.handshake.accept(request, generation)) {
    parts_.rejector.refuse(
        request, "protocol.invalid",
        is_discovery ? ErrorCode::unknown_method : ErrorCode::invalid_request,
        "this connection has been opened already, and keeps to that revision of the protocol");
    return false;
  }
  if (before == generation && !is_handshake(request.method)) return true;
  if (before && before != generation) {
    for (size_t server = 0; server < parts_.servers.size(); ++server) {
      parts_.fan_outs.forget(server);
      parts_.actions.renew(server);
    }
    resume_ready(time);
  }
  const bool client_waits = is_handshake(request.method) && request.id;
  parts_.handshake.begin(client_waits);
  parts_.fan_outs.ask_for_handshakes(request, client_waits, time);
  return !client_waits;
}

void Router::client_request(const Message& request, Instant time) {
  if (request.method != "logging/setLevel" || !request.id ||
      generation_of(request) == Generation::modern)
    return dispatch(parts_, request, time, false);
  broadcast(parts_.servers, parts_.actions,
            json::with_value(request.line, request.id, json::quote(own_id())), "logging");
  parts_.actions.to_client(result_reply(request.id, "{}"), true);
}

void Router::client_notification(const Message& notification) {
  const std::string& method = notification.method;
  if (method == "notifications/cancelled" && is_request_id(notification.request_id)) {
    parts_.routes.cancel(notification.request_id);
    parts_.subscriptions.cancel(notification.request_id);
    parts_.fan_outs.cancel(notification.request_id);
  } else if (method == "notifications/progress") {
    parts_.questions.take_progress(notification);
  } else if (parts_.handshake.generation() == Generation::legacy &&
             (method == "notifications/initialized" ||
              method == "notifications/roots/list_changed")) {
    broadcast(parts_.servers, parts_.actions, own_message({}, method, "{}"));
  }
}

void Router::from_server(size_t server, std::string_view line, Instant time, bool own,
                         const Message* parsed) {
  if (parsed != nullptr) return server_message(server, *parsed, time, own);
  server_message(server, server_parser_.parse(json::PaddedString(line).view()), time, own);
}

void Router::server_message(size_t server, const Message& message, Instant time, bool own) {
  if (!message.method.empty()) {
    message.id ? server_request(server, message) : server_notification(server, message);
  } else if ((message.result || message.error) && !parts_.routes.take_reply(server, message, own)) {
    parts_.fan_outs.take_reply(server, message);
    resume_ready(time);
  }
}

void Router::server_request(size_t server, const Message& request) {
  if (request.method == "ping") {
    parts_.actions.to_server(server, result_reply(request.id, "{}"));
  } else if (client_ended_ || parts_.handshake.generation() == Generation::modern) {
    parts_.actions.to_server(
        server, error_reply(request.id, ErrorCode::unavailable,
                            client_ended_ ? "the client has left"
                                          : "the client speaks 2026-07-28, and takes no requests"));
  } else {
    parts_.questions.ask(server, request);
  }
}

void Router::server_notification(size_t server, const Message& notification) {
  const std::string& method = notification.method;
  const json::View params = notification.params;
  if (method == "notifications/cancelled") {
    parts_.questions.withdraw(server, params["requestId"]);
  } else if (method == "notifications/progress") {
    parts_.routes.take_progress(server, notification);
  } else if (is_change(method)) {
    parts_.subscriptions.take_change(server, notification);
  } else if (method == "notifications/message" && parts_.handshake.is_done()) {
    const std::string logger = params["logger"].text();
    json::Object named;
    named.text("logger", parts_.servers[server].name + (logger.empty() ? "" : "/" + logger));
    named.given("level", params["level"]).given("data", params["data"]);
    parts_.actions.to_client(own_message({}, method, named.str()), false);
  }
}

void Router::server_ended(size_t server, const std::string& reason, Instant time) {
  parts_.servers[server].ended = reason;
  parts_.servers[server].handshake = "{}";
  parts_.routes.fail_all(server, reason);
  parts_.questions.withdraw_all(server);
  for (const std::string& method : parts_.lists.forget(server)) {
    if (!client_ended_) parts_.subscriptions.announce(method);
  }
  parts_.fan_outs.forget(server);
  resume_ready(time);
}

void Router::client_ended() {
  client_ended_ = true;
  parts_.questions.fail_all("the client has left");
}

void Router::expire(Instant time) {
  parts_.fan_outs.expire(time);
  resume_ready(time);
}

// Goes on with each request that has the handshakes or lists that it was held for.
void Router::resume_ready(Instant time) {
  while (const auto line = parts_.fan_outs.take_ready()) {
    const Message request = client_parser_.parse(line->view());
    if (is_handshake(request.method)) {
      parts_.actions.to_client(parts_.handshake.finish(request), true);
    } else {
      dispatch(parts_, request, time, true);
    }
  }
}

}  // namespace box::proxy
