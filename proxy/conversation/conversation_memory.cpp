// What a conversation does with no server, and how it makes up for that once there is one.

#include "proxy/conversation/conversation.hpp"
#include "proxy/protocol/streams.hpp"

namespace box::proxy {

// False if the message needs the server.
bool Conversation::settle_asleep(const Message& message, Instant time) {
  const std::string& method = message.method;
  const std::string tool = method == "tools/call" ? message.name.text() : "";
  if (check_request(message, {.tool = tool})) {
    client_request(message, time, {});  // Which refuses it.
    return true;
  }
  if (!message.id) {
    if (!method.starts_with("notifications/")) return false;
    if (method == "notifications/cancelled") client_cancels(message.request_id, time);
    client_setup_.take(message);
    return true;
  }
  OpenRequest open{.id = std::string(message.id.raw()),
                   .since = time,
                   .is_handshake = is_handshake(method),
                   .list = list_kind(method)};
  if (is_stream(method)) {
    open.stream_line = message.line;
    from_client_.add(std::move(open));
    actions_.send(Side::client, acknowledgement(message.id, filter_of(message.params)));
    return true;
  }
  const bool is_setting = method == "logging/setLevel" && !client_setup_.initialize().empty();
  if (generation_of(message) == Generation::legacy && (method == "ping" || is_setting)) {
    client_setup_.take(message);
    actions_.send(Side::client, result_reply(message.id, "{}"));
    return true;
  }
  const auto reply = reply_cache_.recall(memory_key(method, message.params), message);
  if (!reply) return false;
  // As from the server, so that today's policy and pins apply to it.
  if (revision_.empty()) revision_ = revision_of(message);
  take_setup(message);
  from_client_.add(std::move(open));
  server_line(json::PaddedString(*reply).view(), time, false);
  return true;
}

std::string Conversation::memory_key(std::string_view method, json::View params) const {
  return reply_cache_.key_of(method, params, json::View(client_setup_.initialize()));
}

void Conversation::remember(const std::string& key, const Message& reply) {
  if (key.empty() || reply.kind != Message::Kind::reply) return;
  // No secret is stored, and a masked definition would reach the client rewritten.
  const bool may_store =
      !masker_.in_json(reply.line, Masker::Scope::all, {reply.id, reply.version});
  if (!reply_cache_.learn(key, json::View(trim(reply.line)), may_store)) return;
  const std::string_view method = cut(key, ' ').first;
  journal_.outdated(method);
  announce_change(method);
}

// The tools are listed before the first call, which waits for that. The rest need not wait.
void Conversation::check_recalled() {
  catalog_.forget_all();
  const Generation generation =
      client_setup_.initialize().empty() ? Generation::modern : Generation::legacy;
  for (const auto& [key, recalled] : reply_cache_.unconfirmed()) {
    const json::View params(recalled.params);
    if (recalled.method == "tools/list") {
      tools_unchecked_ = true;
    } else if (recalled.method != "initialize" &&
               generation_of({.meta = params["_meta"]}) == generation) {
      ask_server(recalled.method, recalled.params);
    }
  }
}

void Conversation::announce_change(std::string_view list_method) {
  const std::string method = change_method(list_method);
  if (method.empty()) return;
  if (!client_setup_.initialize().empty()) actions_.send(Side::client, change_notice(method, {}));
  for (const OpenRequest* stream : from_client_.streams()) {
    if (filter_admits(filter_of(json::View(trim(stream->stream_line))["params"]), method))
      actions_.send(Side::client, change_notice(method, json::View(stream->id)));
  }
}

}  // namespace box::proxy
