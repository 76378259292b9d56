#include "proxy/conversation/server_side.hpp"

#include <fmt/format.h>

#include "policy/read_only_hint.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/definitions.hpp"
#include "proxy/protocol/hint.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {

void ServerSide::take(const Frame& frame, Instant time) {
  if (!frame.too_large) return take_line(frame.line, time, false);
  const Denial denial = Denial::too_large(context_.max_message);
  context_.actions.note("a line from the server was dropped: " + denial.reason);
  fail_unread(frame.envelopes, denial, time);
}

void ServerSide::take_cached(const std::string& reply, Instant time) {
  take_line(json::PaddedString(reply).view(), time, false);
}

void ServerSide::take_held_replies(bool all, Instant time) {
  while (const auto held = parts_.tracked.next_reply(all)) {
    const Message reply = parser_.parse(held->line.view());
    // The client may have cancelled the call meanwhile, and used its id again.
    const OpenRequest* open = parts_.client_requests.find(reply.id);
    if (open == nullptr || open->call == held->call) take_reply(reply, time);
  }
}

bool ServerSide::must_wait(const Message& reply) {
  const OpenRequest* open =
      context_.snapshots != nullptr ? parts_.client_requests.find(reply.id) : nullptr;
  return open != nullptr && open->is_tracked && parts_.tracked.hold_reply(reply, *open->call);
}

void ServerSide::take_line(json::Padded line, Instant time, bool in_batch) {
  const Message message = parser_.parse(line);
  const json::View whole(trim(line.text));
  switch (message.kind) {
    case Message::Kind::reply:
      return must_wait(message) ? parts_.client_requests.note_answered(message.id, time)
                                : take_reply(message, time);
    case Message::Kind::request:
      return take_request(message);
    case Message::Kind::notification:
      return take_notification(message);
    case Message::Kind::batch:
      // Each message in it is checked and sent alone.
      if (in_batch || !is_batch_of_messages(message)) break;
      for (const json::Item& item : whole.items())
        take_line(json::PaddedString(item.value.raw()).view(), time, true);
      return;
    case Message::Kind::too_deep:
      fail_unread(sniff(line.text), Denial::too_deep(), time);
      break;
    case Message::Kind::invalid:
      fail_unread(sniff(line.text), {.reason = message.problem}, time);
      break;
    case Message::Kind::unreadable:
      // A log line may only quote a message, so a reply within other text is left to the relay.
      if (whole.is_object()) fail_unread(sniff(line.text), Denial::unreadable(), time);
      break;
  }
  context_.actions.set_aside(line.text);
}

void ServerSide::take_notification(const Message& notification) {
  const std::string& method = notification.method;
  if (method == "notifications/cancelled" &&
      !parts_.server_requests.take(notification.request_id)) {
    const OpenRequest* request = parts_.client_requests.find(notification.request_id);
    if (request != nullptr && request->is_stream())
      parts_.client_requests.take(notification.request_id);
  }
  for (const policy::Kind kind : policy::kKinds) {
    if (method.ends_with("/list_changed") && method == change_method(list_kind(kind).method))
      parts_.catalog.forget(kind);
  }
  if (method == "notifications/subscriptions/acknowledged" && parts_.replay.take_acknowledgement())
    return;
  pass_to_client(notification.line, &notification);
}

void ServerSide::take_request(const Message& request) {
  const auto refuse = [&](ErrorCode code, const std::string& reason) {
    context_.actions.send(Side::server, error_reply(request.id, code, reason));
  };
  if (parts_.client_setup.has_left()) {
    refuse(ErrorCode::unavailable, "the client has left");
  } else if (parts_.server_requests.find(request.id) != nullptr) {
    refuse(ErrorCode::invalid_request, "a request with this id is still open");
  } else if (parts_.server_requests.size() >= kMaxOpenRequests) {
    refuse(ErrorCode::limit,
           fmt::format("the limit of {} open requests is reached", kMaxOpenRequests));
  } else {
    parts_.server_requests.add({.id = std::string(request.id.raw())});
    pass_to_client(request.line, &request, {request.id});
  }
}

void ServerSide::take_reply(const Message& reply, Instant time) {
  if (const auto own = parts_.own_requests.take(reply.id)) return take_own_reply(*own, reply);
  const OpenRequest* open = parts_.client_requests.find(reply.id);
  if (open == nullptr) {
    if (parts_.client_requests.take_late_reply(reply, time)) return;
    if (!reply.result && (!reply.id || reply.id.is_null()))
      return pass_to_client(reply.line, &reply);
    context_.actions.note(
        fmt::format("dropped the server's reply to {}, which is not an open request",
                    reply.id ? head(context_.masker.for_terminal(reply.id.raw()), 64) : "no id"));
    return;
  }
  has_replied_ = true;
  update_cache(open->cache_key, reply);
  auto edited = parts_.catalog.screen(reply, open->is_handshake);
  if (outcome_of(reply) == audit::Outcome::error || failed_exit_code(reply)) {
    const std::string hint =
        open->blocked.empty()
            ? policy::read_only_hint(failure_text(reply), context_.policy.paths, "during this call")
            : parts_.client_requests.hint_for(*open);
    if (auto hinted = hint.empty() ? std::nullopt : with_hint(edited ? *edited : reply.line, hint))
      edited = std::move(hinted);
  }
  const std::string_view line = edited ? std::string_view(*edited) : reply.line;
  std::vector<json::View> unmasked;
  if (!context_.masker.empty()) {
    // A masked id would lose its reply, and a masked definition would describe another tool.
    const json::View whole(trim(line));
    if (open->list != nullptr && open->list->pinned)
      unmasked = definition_lists(whole["result"], *open->list);
    unmasked.push_back(edited ? whole["id"] : reply.id);
  }
  pass_to_client(line, edited ? nullptr : &reply, std::move(unmasked));
  // The request is closed last, so that it still gets an answer if any step above throws.
  const OpenRequest request = parts_.client_requests.close(reply, time);
  if (request.approved && reply.result_type.equals("input_required")) {
    parts_.approvals.rounds().expect_repeat(request.approved->first, reply.result["requestState"],
                                            request.approved->second, time);
  }
}

void ServerSide::take_own_reply(const OwnRequests::Request& request, const Message& reply) {
  update_cache(request.cache_key, reply);
  if (request.method == "initialize") {
    parts_.replay.finish();
    confirm_cached();
  }
  parts_.catalog.take_lists(reply);
  if (request.is_listing) parts_.listings.take_page(*list_kind(request.method)->pinned, reply);
}

// Each request that an unreadable line asks or answers is failed, so that none hangs.
void ServerSide::fail_unread(const std::vector<Envelope>& envelopes, const Denial& denial,
                             Instant time) {
  for (const Envelope& envelope : envelopes) {
    const json::View id(envelope.id);
    if (!id || !envelope.says_jsonrpc) continue;
    if (!envelope.has_outcome && !envelope.method.empty()) {
      context_.actions.send(
          Side::server, error_reply(id, denial.code, "the request was refused: " + denial.reason));
    } else if (const auto own = parts_.own_requests.take(id)) {
      take_own_reply(*own, {});
    } else if (const auto request = parts_.client_requests.take(id)) {
      const std::string reason = "the server's reply was refused: " + denial.reason;
      parts_.client_requests.fail(*request, audit::Outcome::error,
                                  error_reply(json::View(request->id), denial.code, reason), time);
    }
  }
}

// The tools are listed before the first call, which waits for that. The rest need not wait.
void ServerSide::confirm_cached() {
  parts_.catalog.forget_all();
  for (const auto& [key, hit] : parts_.cache.unconfirmed()) {
    const Generation generation = generation_of({.meta = json::View(hit.params)["_meta"]});
    if (hit.method == "tools/list") {
      parts_.listings.mark_tools_stale();
    } else if (hit.method != "initialize" && generation == parts_.client_setup.generation()) {
      parts_.own_requests.send(hit.method, hit.params);
    }
  }
}

// If the client was told something else from the cache, it now hears that the list has changed.
void ServerSide::update_cache(const std::string& key, const Message& reply) {
  if (key.empty() || reply.kind != Message::Kind::reply) return;
  // No secret is stored, and a masked definition would reach the client rewritten.
  const bool may_store =
      !context_.masker.in_json(reply.line, Masker::Scope::all, {reply.id, reply.version});
  if (!parts_.cache.learn(key, json::View(trim(reply.line)), may_store)) return;
  const std::string_view list_method = cut(key, ' ').first;
  context_.journal.outdated(list_method);
  const std::string method = change_method(list_method);
  if (method.empty()) return;
  if (parts_.client_setup.generation() == Generation::legacy)
    context_.actions.send(Side::client, change_notice(method, {}));
  for (const OpenRequest* stream : parts_.client_requests.streams()) {
    if (filter_admits(filter_of(json::View(trim(stream->stream_line))["params"]), method))
      context_.actions.send(Side::client, change_notice(method, json::View(stream->id)));
  }
}

void ServerSide::pass_to_client(std::string_view line, const Message* parsed,
                                std::vector<json::View> unmasked) {
  const auto masked =
      context_.masker.in_json(line, Masker::Scope::distinctive, std::move(unmasked));
  if (masked) line = *masked;
  if (!parts_.parked.empty() && is_diverted(line)) return;
  context_.actions.forward(Side::client, line, masked ? nullptr : parsed);
}

// Returns true if the line is about a parked call, which the client knows under another id.
bool ServerSide::is_diverted(std::string_view line) {
  const json::View message(trim(line));
  if (!message["method"]) return parts_.parked.divert_reply(message["id"], line);
  return message["method"].equals("notifications/progress") && parts_.parked.divert_progress(line);
}

}  // namespace box::proxy
