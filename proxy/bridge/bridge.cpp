#include "proxy/bridge/bridge.hpp"

#include <algorithm>

#include "base/json/object.hpp"
#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kIdPrefix = "mcp-box-bridge-";
// Some legacy servers don't reply to what they don't know.
constexpr std::chrono::seconds kDiscoveryLimit{8};

bool is_same_id(json::View id, const std::string& ours) {
  return is_request_id(id) && id_key(id) == id_key(json::View(ours));
}

}  // namespace

std::string bridge_id() {
  return json::quote(std::string(kIdPrefix) + random_hex(12));
}

bool is_bridge_id(json::View id) {
  return id.text().starts_with(kIdPrefix);
}

void Bridge::from_client(std::string_view line, Instant time) {
  if (state_ == State::passing) {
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
    begin_handshake(message, time);
    if (client_generation_ == Generation::legacy) return;
  }
  // The server may wait for a reply before it gives its own.
  if (message.kind == Message::Kind::reply) {
    outbox_.to_server.emplace_back(line);
    return;
  }
  if (message.method == "notifications/cancelled" && drop_held(message.request_id)) return;
  held_bytes_ += line.size();
  held_.emplace_back(line);
}

// Returns true if the request was still waiting for the handshake.
bool Bridge::drop_held(json::View id) {
  const auto found = std::ranges::find_if(held_, [&](const std::string& line) {
    return is_same_id(id, std::string(json::View(trim(line))["id"].raw()));
  });
  if (found == held_.end()) return false;
  held_bytes_ -= found->size();
  held_.erase(found);
  return true;
}

void Bridge::begin_handshake(const Message& first, Instant time) {
  state_ = State::handshake;
  client_generation_ = generation_of(first);
  client_ = client_of(first).raw();
  capabilities_ = capabilities_of(first).raw();
  revision_ = revision_of(first);
  if (client_generation_ == Generation::legacy) {
    initialize_id_ = first.id.raw();
    outbox_.to_server.emplace_back(first.line);
    if (first.method != "initialize") end_handshake(nullptr, time);
  } else {
    may_discover_ ? discover(time) : give_up_discovery(time);
  }
}

std::string Bridge::meta() const {
  return modern_meta(json::View(capabilities_), json::View(client_));
}

void Bridge::discover(Instant time) {
  discover_id_ = bridge_id();
  deadline_ = time + kDiscoveryLimit;
  outbox_.to_server.push_back(own_message(json::View(discover_id_), "server/discover",
                                          json::Object().raw("_meta", meta()).str()));
}

void Bridge::give_up_discovery(Instant time) {
  deadline_ = Instant::max();
  if (state_ == State::handshake && !refusal_.empty()) {
    outbox_.to_client.push_back(refusal_);
    end_handshake(nullptr, time);
  }
  if (is_discovering()) initialize(kLastLegacyRevision);
}

// It declares no capabilities, as the server's own requests could not reach this client.
void Bridge::initialize(std::string_view revision) {
  deadline_ = Instant::max();
  initialize_id_ = bridge_id();
  outbox_.to_server.push_back(own_message(json::View(initialize_id_), "initialize",
                                          initialize_params(revision, {}, json::View(client_))));
}

bool Bridge::from_server(const Frame& frame, Instant time) {
  if (frame.too_large) return fail_unread(frame.envelopes, time);
  const Message message = parser_.parse(frame.line);
  using enum Message::Kind;
  if (translator_ && is_batch_of_messages(message)) {
    for (const json::Item& item : json::View(trim(message.line)).items()) {
      if (item.value.is_object()) from_server({json::PaddedString(item.value.raw()).view()}, time);
    }
    return true;
  }
  if (message.kind != request && message.kind != notification && message.kind != reply)
    return trim(message.line).starts_with('{') && fail_unread(sniff(message.line), time);
  if (state_ == State::handshake && message.kind == reply) return take_handshake(message, time);
  if (!translator_) return client_generation_ == Generation::modern && message.kind == notification;
  translator_->from_server(message);
  return true;
}

// A server that names its revisions, in a result or in the error for ours, is not guessed at.
void Bridge::take_discovery(const Message& reply, Instant time) {
  const json::View result = reply.result;
  const json::View supported = has_code(reply.error, ErrorCode::unsupported_revision)
                                   ? reply.error["data"]["supported"]
                                   : result["supportedVersions"];
  const std::string_view revision = common_revision(supported);
  if (client_generation_ == Generation::legacy) {
    if (revision != kModernRevision || !result.is_object()) {
      give_up_discovery(time);  // The client gets the server's refusal of its `initialize`.
      return;
    }
    outbox_.to_client.push_back(
        result_reply(json::View(initialize_id_),
                     handshake_result(Generation::legacy, revision_, result["capabilities"],
                                      result["instructions"], server_of(result))));
    end_handshake(to_modern_server(meta(), outbox_), time);
  } else if (revision == kModernRevision) {
    end_handshake(nullptr, time);
  } else if (!revision.empty()) {
    initialize(revision);
  } else if (supported.is_array() || has_code(reply.error, ErrorCode::unsupported_revision)) {
    end_handshake(to_unsupported_server(supported, outbox_), time);
  } else {
    give_up_discovery(time);
  }
}

bool Bridge::take_handshake(const Message& reply, Instant time) {
  const json::View result = reply.result;
  if (is_same_id(reply.id, discover_id_)) {
    // Once `initialize` has followed, its reply decides: a server of both generations will have
    // taken it.
    if (client_generation_ == Generation::legacy || is_discovering()) take_discovery(reply, time);
    return true;
  }
  if (!is_same_id(reply.id, initialize_id_)) return false;
  if (client_generation_ == Generation::modern) {
    end_handshake(result.is_object() ? to_legacy_server(result, outbox_) : nullptr, time);
  } else if (result.is_object()) {
    outbox_.to_client.emplace_back(reply.line);
    end_handshake(nullptr, time);
  } else if (refusal_.empty()) {
    refusal_ = reply.line;
    discover(time);
  }
  return true;
}

void Bridge::end_handshake(std::unique_ptr<Translator> translator, Instant time) {
  deadline_ = Instant::max();
  translator_ = std::move(translator);
  state_ = translator_ ? State::translating : State::passing;
  held_bytes_ = 0;
  for (const std::string& line : std::exchange(held_, {})) from_client(line, time);
}

// The conversation fails the requests whose ids it knows. The bridge's own ids are handled here.
bool Bridge::fail_unread(const std::vector<Envelope>& envelopes, Instant time) {
  for (const Envelope& envelope : envelopes) {
    if (envelope.id.empty() || !envelope.is_reply() || !envelope.says_jsonrpc) continue;
    if (state_ == State::handshake && is_same_id(json::View(envelope.id), initialize_id_))
      end_handshake(nullptr, time);
    if (!translator_) continue;
    const std::string id = translator_->give_up(json::View(envelope.id));
    if (id == envelope.id) continue;
    outbox_.to_client.push_back(error_reply(json::View(id), ErrorCode::unavailable,
                                            "the server's reply was malformed or too large"));
  }
  return false;
}

}  // namespace box::proxy
