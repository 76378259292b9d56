// A client of 2026-07-28, and a server that only knows `initialize`.

#include <map>

#include "base/json/object.hpp"
#include "proxy/bridge/translator.hpp"
#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"

namespace box::proxy {
namespace {

// Its log lines name no request, and its tasks are of another design.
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
      : client_setup_(carried_handshake(handshake)), outbox_(outbox) {
    outbox_.to_server.push_back(own_message({}, "notifications/initialized", "{}"));
  }

  void from_client(const Message& message) override {
    if (message.kind == Message::Kind::reply) return;
    if (message.id && message.method == "server/discover") {
      outbox_.to_client.push_back(result_reply(message.id, client_setup_));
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
      const auto method = methods_.extract(is_request_id(message.id) ? id_key(message.id) : "");
      outbox_.to_client.push_back(as_modern_reply(message.line, method ? method.mapped() : ""));
    } else if (message.method == "notifications/progress") {
      outbox_.to_client.emplace_back(message.line);
    } else if (is_change(message.method)) {
      for (const auto& [key, stream] : streams_) {
        if (filter_admits(json::View(stream.filter), message.method, message.uri))
          outbox_.to_client.push_back(
              change_notice(message.method, json::View(stream.id), message.uri));
      }
    }
  }

  std::string give_up(json::View id) override {
    methods_.erase(id_key(id));
    return std::string(id.raw());
  }

 private:
  struct Stream {
    std::string id;
    std::string filter;
  };

  void listen(const Message& request) {
    const json::View filter = filter_of(request.params);
    streams_[id_key(request.id)] = {std::string(request.id.raw()), std::string(filter.raw())};
    outbox_.to_client.push_back(acknowledgement(request.id, filter));
    for (const json::Item& uri : filter["resourceSubscriptions"].items()) {
      outbox_.to_server.push_back(own_message(json::View(bridge_id()), "resources/subscribe",
                                              json::Object().given("uri", uri.value).str()));
    }
  }

  // Whether it was a stream, which the server never knew.
  bool forget(json::View id) {
    if (!is_request_id(id)) return false;
    methods_.erase(id_key(id));
    return streams_.erase(id_key(id)) > 0;
  }

  std::string client_setup_;
  Outbox& outbox_;
  std::map<std::string, std::string> methods_;  // Of the open requests.
  std::map<std::string, Stream> streams_;
};

}  // namespace

std::unique_ptr<Translator> to_legacy_server(json::View handshake, Outbox& outbox) {
  return std::make_unique<ToLegacyServer>(handshake, outbox);
}

}  // namespace box::proxy
