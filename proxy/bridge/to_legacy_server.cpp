// A client of 2026-07-28, and a server that only knows `initialize`.

#include <map>

#include "base/json/object.hpp"
#include "proxy/bridge/translator.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/protocol/translation.hpp"

namespace box::proxy {
namespace {

// Logging and tasks are left out: legacy log lines name no request, and tasks have another design.
std::string carried_handshake(json::View handshake) {
  json::Object carried;
  for (const char* key : {"tools", "prompts", "resources", "completions"})
    carried.given(key, handshake["capabilities"][key]);
  return marked_as_legacy(handshake_result(Generation::modern, "", json::View(carried.str()),
                                           handshake["instructions"], server_of(handshake)));
}

class ToLegacyServer final : public Translator {
 public:
  ToLegacyServer(json::View handshake, Outbox& outbox)
      : handshake_(carried_handshake(handshake)), outbox_(outbox) {
    outbox_.to_server.push_back(own_message({}, "notifications/initialized", "{}"));
  }

  void from_client(const Message& message) override {
    if (message.kind == Message::Kind::reply) return;
    if (message.id && message.method == "server/discover") {
      outbox_.to_client.push_back(result_reply(message.id, handshake_));
    } else if (message.id && is_stream(message.method)) {
      listen(message);
    } else if (message.method != "notifications/cancelled" || !forget(message.request_id)) {
      if (message.id) methods_[id_key(message.id)] = message.method;
      outbox_.to_server.push_back(as_legacy_request(message));
    }
  }

  void from_server(const Message& message) override {
    if (message.kind == Message::Kind::request) {
      outbox_.answers.push_back(
          message.method == "ping"
              ? result_reply(message.id, "{}")
              : error_reply(message.id, ErrorCode::unknown_method,
                            "the client speaks 2026-07-28, and takes no requests"));
    } else if (message.kind == Message::Kind::reply) {
      if (is_bridge_id(message.id)) return;
      const auto method = methods_.extract(id_key(message.id));
      outbox_.to_client.push_back(as_modern_reply(message.line, method ? method.mapped() : ""));
    } else if (message.method == "notifications/progress") {
      outbox_.to_client.emplace_back(message.line);
    } else if (is_change(message.method)) {
      for (std::string& line : streams_.notices(message.method, message.uri))
        outbox_.to_client.push_back(std::move(line));
    }
  }

  std::string give_up(json::View id) override {
    methods_.erase(id_key(id));
    return std::string(id.raw());
  }

 private:
  void listen(const Message& request) {
    const json::View filter = filter_of(request.params);
    streams_.open(request.id, filter);
    outbox_.to_client.push_back(acknowledgement(request.id, filter));
    for (const json::Item& uri : filter["resourceSubscriptions"].items()) {
      outbox_.to_server.push_back(own_message(json::View(bridge_id()), "resources/subscribe",
                                              json::Object().given("uri", uri.value).str()));
    }
  }

  // Returns true if the request was a stream, which the server never knew of.
  bool forget(json::View id) {
    methods_.erase(id_key(id));
    return streams_.close(id);
  }

  std::string handshake_;
  Outbox& outbox_;
  std::map<std::string, std::string> methods_;  // This holds the method of each open request.
  ListenStreams streams_;
};

}  // namespace

std::unique_ptr<Translator> to_legacy_server(json::View handshake, Outbox& outbox) {
  return std::make_unique<ToLegacyServer>(handshake, outbox);
}

}  // namespace box::proxy
