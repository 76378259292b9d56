// A client that began with `initialize`, and a server that only knows 2026-07-28.

#include <map>
#include <set>

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/json/string.hpp"
#include "proxy/bridge/translator.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/elicitation.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/protocol/translation.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxInputRounds = 10;
constexpr size_t kMaxQuestions = 100;

class ToModernServer final : public Translator {
 public:
  ToModernServer(std::string meta, Outbox& outbox) : meta_(std::move(meta)), outbox_(outbox) {}

  void from_client(const Message& message) override {
    const std::string& method = message.method;
    if (message.kind == Message::Kind::reply) {
      take_client_reply(message);
    } else if (method == "notifications/cancelled") {
      cancel(message.request_id);
    } else if (method == "notifications/initialized") {
      listen();
    } else if (method.starts_with("notifications/")) {
      return;
    } else if (take_setting(message)) {
      if (message.id) outbox_.to_client.push_back(result_reply(message.id, "{}"));
    } else {
      outbox_.to_server.push_back(as_modern_request(message, meta_));
      if (!message.id) return;
      const std::string id(message.id.raw());
      calls_[id_key(message.id)] = {.id = id, .id_at_server = id, .line = outbox_.to_server.back()};
    }
  }

  void from_server(const Message& message) override {
    if (message.kind == Message::Kind::reply) {
      take_server_reply(message);
    } else if (is_change(message.method)) {
      outbox_.to_client.push_back(change_notice(message.method, {}, message.uri));
    } else if (message.method == "notifications/progress" ||
               message.method == "notifications/message") {
      outbox_.to_client.emplace_back(message.line);
    }
  }

  std::string give_up(json::View id) override {
    const auto call = calls_.extract(key_at_client(id));
    return call ? call.mapped().id : std::string(id.raw());
  }

 private:
  struct Call {
    std::string id;
    std::string id_at_server;  // Each round has a new one. It is empty between rounds.
    std::string line;
    size_t rounds = 0;
    std::string state;
    std::map<std::string, std::string> questions;  // This maps our ids to the server's keys.
    Strings responses;                             // Each is a serialized member.
  };

  // What a legacy client sets once, a modern one says in each request or on a stream.
  bool take_setting(const Message& request) {
    if (request.method == "logging/setLevel") {
      meta_ = with_only(meta_, json::View(meta_), "io.modelcontextprotocol/logLevel",
                        request.params["level"].raw());
    } else if (request.method == "resources/subscribe") {
      if (uris_.insert(json::quote(request.uri.text())).second) listen();
    } else if (request.method == "resources/unsubscribe") {
      if (uris_.erase(json::quote(request.uri.text())) > 0) listen();
    } else {
      return request.method == "ping";
    }
    return true;
  }

  void listen() {
    const std::string old = std::exchange(stream_, bridge_id());
    json::Object params;
    params.raw("_meta", meta_)
        .raw("notifications", filter_for_all_lists({uris_.begin(), uris_.end()}));
    outbox_.to_server.push_back(
        own_message(json::View(stream_), "subscriptions/listen", params.str()));
    if (!old.empty()) outbox_.to_server.push_back(cancellation(json::View(old)));
  }

  std::string key_at_client(json::View id) {
    const auto repeat = repeats_.extract(id_key(id));
    return repeat ? repeat.mapped() : id_key(id);
  }

  void take_server_reply(const Message& reply) {
    const auto found = calls_.find(key_at_client(reply.id));
    if (found == calls_.end()) {
      if (!is_bridge_id(reply.id)) outbox_.to_client.emplace_back(reply.line);
      return;
    }
    Call& call = found->second;
    if (call.id_at_server.empty()) return;
    if (!reply.result_type.equals("input_required")) {
      outbox_.to_client.push_back(as_legacy_reply(json::with_value(reply.line, reply.id, call.id)));
      calls_.erase(found);
      return;
    }
    call.id_at_server.clear();
    call.state = reply.result["requestState"].raw();
    for (const auto& [key, request] : reply.result["inputRequests"].items()) {
      if (!key || call.rounds == kMaxInputRounds || call.questions.size() == kMaxQuestions)
        continue;
      const std::string id = bridge_id();
      call.questions[id] = key.raw();
      outbox_.to_client.push_back(
          own_message(json::View(id), request["method"].text(),
                      request["params"].is_object() ? request["params"].raw() : "{}"));
    }
    if (++call.rounds > kMaxInputRounds) {
      fail(found->first, "the server asked for input in more than 10 rounds");
    } else if (call.questions.empty()) {
      repeat(call);
    }
  }

  void take_client_reply(const Message& reply) {
    const std::string id = json::quote(reply.id.text());
    for (auto& [key, call] : calls_) {
      const auto question = call.questions.extract(id);
      if (!question) continue;
      if (!reply.result) {
        fail(key, "the client could not give the input that the server asked for: " +
                      reply.error["message"].text());
        return;
      }
      call.responses.push_back(question.mapped() + ":" + std::string(reply.result.raw()));
      if (call.questions.empty()) repeat(call);
      return;
    }
  }

  void repeat(Call& call) {
    call.id_at_server = bridge_id();
    repeats_[id_key(json::View(call.id_at_server))] = id_key(json::View(call.id));
    const json::View request(call.line);
    json::Object round;
    round.given("requestState", json::View(call.state));
    if (!call.responses.empty())
      round.raw("inputResponses", "{" + join(std::exchange(call.responses, {}), ",") + "}");
    outbox_.to_server.push_back(
        own_message(json::View(call.id_at_server), request["method"].text(),
                    json::with_members(request["params"].raw(), request["params"], is_round_field,
                                       round.members())));
  }

  void cancel(json::View id) {
    const auto entry = calls_.extract(id_key(id));
    if (!entry) return;
    const Call& call = entry.mapped();
    for (const auto& question : call.questions)
      outbox_.to_client.push_back(cancellation(json::View(question.first)));
    if (call.id_at_server.empty()) return;
    repeats_.erase(id_key(json::View(call.id_at_server)));
    outbox_.to_server.push_back(cancellation(json::View(call.id_at_server)));
  }

  void fail(const std::string& key, const std::string& reason) {
    const std::string id = calls_.at(key).id;
    cancel(json::View(id));
    outbox_.to_client.push_back(error_reply(json::View(id), ErrorCode::unavailable, reason));
  }

  std::string meta_;
  Outbox& outbox_;
  std::string stream_;
  std::set<std::string> uris_;
  std::map<std::string, Call> calls_;           // The keys are the client's ids.
  std::map<std::string, std::string> repeats_;  // This maps our ids to the client's.
};

}  // namespace

std::unique_ptr<Translator> to_modern_server(std::string meta, Outbox& outbox) {
  return std::make_unique<ToModernServer>(std::move(meta), outbox);
}

}  // namespace box::proxy
