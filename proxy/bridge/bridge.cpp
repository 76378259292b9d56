#include "proxy/bridge/bridge.hpp"

#include "base/digest.hpp"
#include "base/json_object.hpp"
#include "base/json_string.hpp"
#include "proxy/request_id.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kIdPrefix = "mcp-box-bridge-";
// Some legacy servers don't answer what they don't know.
constexpr std::chrono::seconds kProbeLimit{8};

bool answers(const Message& reply, const std::string& id) {
  return !id.empty() && is_request_id(reply.id) && id_key(reply.id) == id_key(json::View(id));
}

}  // namespace

std::string bridge_id() {
  return json::quote(std::string(kIdPrefix) + random_hex(12));
}

bool is_bridge_id(json::View id) {
  return id.text().starts_with(kIdPrefix);
}

void Bridge::from_client(std::string_view line, Instant time) {
  if (state_ == State::needless) {
    outbox_.to_server.emplace_back(line);
    return;
  }
  const json::PaddedString padded(line);
  const Message message = parser_.parse(padded.view());
  if (state_ == State::translating) {
    translator_->from_client(message);
    return;
  }
  if (state_ == State::fresh && message.id && !message.method.empty()) {
    open(message, time);
    if (client_era_ == Era::legacy) return;
  }
  // The server may wait for an answer before it gives its own.
  if (message.kind == Message::Kind::reply) {
    outbox_.to_server.emplace_back(line);
    return;
  }
  held_bytes_ += line.size();
  held_.emplace_back(line);
}

void Bridge::open(const Message& first, Instant time) {
  state_ = State::opening;
  client_era_ = era_of(first);
  client_ = client_of(first).raw();
  capabilities_ = capabilities_of(first).raw();
  revision_ = revision_of(first);
  if (client_era_ == Era::legacy) {
    initialize_id_ = first.id.raw();
    outbox_.to_server.emplace_back(first.line);
    if (first.method != "initialize") settle(nullptr, time);
  } else if (may_probe_) {
    discover_id_ = bridge_id();
    deadline_ = time + kProbeLimit;
    const std::string meta = modern_meta(json::View(capabilities_), json::View(client_));
    outbox_.to_server.push_back(own_message(json::View(discover_id_), "server/discover",
                                            json::Object().raw("_meta", meta).str()));
  } else {
    stop_probing();
  }
}

// With no capabilities, as the server's own requests could not reach this client.
void Bridge::stop_probing() {
  if (!is_probing()) return;
  initialize_id_ = bridge_id();
  outbox_.to_server.push_back(
      own_message(json::View(initialize_id_), "initialize",
                  initialize_params(kLastLegacyRevision, {}, json::View(client_))));
}

bool Bridge::from_server(const Frame& frame, Instant time) {
  if (frame.too_large) return fail_unread(frame.envelopes);
  const Message message = parser_.parse(frame.line);
  using enum Message::Kind;
  if (message.kind == batch && translator_ &&
      (*json::View(trim(message.line)).items()).value["jsonrpc"]) {
    for (const json::Item& item : json::View(trim(message.line)).items()) {
      if (item.value.is_object()) from_server({json::PaddedString(item.value.raw()).view()}, time);
    }
    return true;
  }
  if (message.kind != request && message.kind != notification && message.kind != reply)
    return trim(message.line).starts_with('{') && fail_unread(sniff(message.line));
  if (state_ == State::opening && message.kind == reply) return take_opening(message, time);
  if (!translator_) return client_era_ == Era::modern && message.kind == notification;
  translator_->from_server(message);
  return true;
}

bool Bridge::take_opening(const Message& reply, Instant time) {
  const bool opened = reply.result.is_object();
  if (answers(reply, discover_id_) && client_era_ == Era::modern) {
    // Once `initialize` was sent, its reply decides: a server of both eras will have taken it.
    if (!is_probing()) return true;
    reply.result["supportedVersions"].is_array() ? settle(nullptr, time) : stop_probing();
  } else if (answers(reply, initialize_id_) && client_era_ == Era::modern) {
    settle(opened ? to_legacy_server(reply.result, outbox_) : nullptr, time);
  } else if (answers(reply, initialize_id_) && opened) {
    outbox_.to_client.emplace_back(reply.line);
    settle(nullptr, time);
  } else if (answers(reply, initialize_id_) && discover_id_.empty()) {
    refusal_ = reply.line;
    discover_id_ = bridge_id();
    const std::string meta = modern_meta(json::View(capabilities_), json::View(client_));
    outbox_.to_server.push_back(own_message(json::View(discover_id_), "server/discover",
                                            json::Object().raw("_meta", meta).str()));
  } else if (answers(reply, discover_id_)) {
    const json::View found = reply.result;
    const std::string opening = opening_result(Era::legacy, revision_, found["capabilities"],
                                               found["instructions"], server_of(found));
    outbox_.to_client.push_back(opened ? result_reply(json::View(initialize_id_), opening)
                                       : refusal_);
    settle(opened ? to_modern_server(modern_meta(json::View(capabilities_), json::View(client_)),
                                     outbox_)
                  : nullptr,
           time);
  } else {
    return false;
  }
  return true;
}

void Bridge::settle(std::unique_ptr<Translator> translator, Instant time) {
  translator_ = std::move(translator);
  state_ = translator_ ? State::translating : State::needless;
  held_bytes_ = 0;
  for (const std::string& line : std::exchange(held_, {})) from_client(line, time);
}

// The conversation fails the requests whose ids it knows. Ours it does not.
bool Bridge::fail_unread(const std::vector<Envelope>& envelopes) {
  for (const Envelope& envelope : envelopes) {
    if (!translator_ || envelope.id.empty() || !envelope.is_reply() || !envelope.says_jsonrpc)
      continue;
    const std::string id = translator_->give_up(json::View(envelope.id));
    if (id == envelope.id) continue;
    outbox_.to_client.push_back(error_reply(json::View(id), ErrorCode::unavailable,
                                            "the server's reply was malformed or too large"));
  }
  return false;
}

}  // namespace box::proxy
