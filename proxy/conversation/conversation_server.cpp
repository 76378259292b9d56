// What a conversation does with the server's messages. None is trusted.

#include <fmt/format.h>

#include "base/json/edit.hpp"
#include "proxy/conversation/conversation.hpp"
#include "proxy/protocol/definitions.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/streams.hpp"

namespace box::proxy {

void Conversation::from_server(const Frame& frame, Instant time) {
  if (upstream_ == Upstream::down) return;
  if (frame.too_large) {
    actions_.note("a line from the server was dropped: " + too_large().reason);
    fail_unread(frame.envelopes, too_large(), time);
  } else {
    server_line(frame.line, time, false);
  }
}

void Conversation::server_line(json::Padded line, Instant time, bool in_batch) {
  const Message message = server_parser_.parse(line);
  const json::View whole(trim(line.text));
  switch (message.kind) {
    case Message::Kind::reply:
      server_reply(message, time);
      return;
    case Message::Kind::request:
      server_request(message);
      return;
    case Message::Kind::notification:
      server_notification(message);
      return;
    case Message::Kind::batch:
      // Each message in it is checked and sent alone.
      if (in_batch || !is_batch_of_messages(message)) break;
      for (const json::Item& item : whole.items()) {
        server_line(json::PaddedString(item.value.raw()).view(), time, true);
      }
      return;
    case Message::Kind::too_deep:
      fail_unread(sniff(line.text), too_deep(), time);
      break;
    case Message::Kind::invalid:
      fail_unread(sniff(line.text), {.reason = message.problem}, time);
      break;
    case Message::Kind::unreadable:
      // A log line may only quote a message, so a reply within other text is left to the relay.
      if (whole.is_object()) {
        fail_unread(
            sniff(line.text),
            {.reason = "its line is not one JSON object in UTF-8", .code = ErrorCode::parse}, time);
      }
      break;
  }
  actions_.set_aside(line.text);
}

void Conversation::server_notification(const Message& notification) {
  const std::string& method = notification.method;
  if (method == "notifications/cancelled" && !from_server_.take(notification.request_id)) {
    const OpenRequest* request = from_client_.find(notification.request_id);
    if (request != nullptr && request->is_stream()) from_client_.take(notification.request_id);
  }
  for (const policy::Kind kind : policy::kKinds) {
    if (method.ends_with("/list_changed") && method == change_method(list_kind(kind).method))
      catalog_.forget(kind);
  }
  if (method == "notifications/subscriptions/acknowledged" && repeated_streams_ > 0) {
    --repeated_streams_;
    return;
  }
  pass_to_client(notification.line);
}

void Conversation::own_reply(const OwnRequest& request, const Message& reply, Instant time) {
  const std::string& method = request.method;
  remember(request.memory_key, reply);
  if (method == "initialize" && upstream_ == Upstream::replaying) replay_settings(time);
  catalog_.take_lists(reply);
  if (!request.is_listing) return;
  const policy::Kind kind = *list_kind(method)->pinned;
  const json::View cursor = reply.result["nextCursor"];
  if (cursor.is_string() && ++own_listings_[kind]->pages < kMaxOwnPages) {
    list_page(kind, cursor);
    return;
  }
  if (cursor.is_string())
    catalog_.cut_short(
        kind, fmt::format("the server's list is past the limit of {} pages", kMaxOwnPages));
  end_listing(kind, time);
}

void Conversation::server_request(const Message& request) {
  if (client_ended_) {
    actions_.send(Side::server,
                  error_reply(request.id, ErrorCode::unavailable, "the client has left"));
  } else if (from_server_.find(request.id) != nullptr) {
    actions_.send(Side::server, error_reply(request.id, ErrorCode::invalid_request,
                                            "a request with this id is still open"));
  } else if (from_server_.size() >= kMaxOpenRequests) {
    actions_.send(Side::server, error_reply(request.id, ErrorCode::limit,
                                            fmt::format("the limit of {} open requests is reached",
                                                        kMaxOpenRequests)));
  } else {
    from_server_.add({.id = std::string(request.id.raw())});
    pass_to_client(request.line, {request.id});
  }
}

void Conversation::server_reply(const Message& reply, Instant time) {
  if (const auto own = own_requests_.extract(own_requests_.empty() ? "" : reply.id.text())) {
    own_reply(own.mapped(), reply, time);
    return;
  }
  const OpenRequest* open = from_client_.find(reply.id);
  if (open == nullptr) {
    if (const auto ended = ended_early_.take(reply.id)) {
      journal_.late_reply(result_of(*ended, outcome_of(reply), reply.line.size(), time));
    } else if (!reply.result && (!reply.id || reply.id.is_null())) {
      pass_to_client(reply.line);
    } else {
      actions_.note(
          fmt::format("dropped the server's reply to {}, which is not an open request",
                      reply.id ? head(masker_.for_terminal(reply.id.raw()), 64) : "no id"));
    }
    return;
  }
  server_has_replied_ = true;
  if (upstream_ != Upstream::asleep) remember(open->memory_key, reply);
  const auto edited = catalog_.screen(reply, open->is_handshake);
  const std::string_view line = edited ? std::string_view(*edited) : reply.line;
  std::vector<json::View> unmasked;
  if (!masker_.empty()) {
    // A masked id would lose its reply, and a masked definition would describe another tool.
    const json::View whole(trim(line));
    if (open->list != nullptr && open->list->pinned)
      unmasked = definition_lists(whole["result"], *open->list);
    unmasked.push_back(edited ? whole["id"] : reply.id);
  }
  pass_to_client(line, std::move(unmasked));

  // The request is taken last, so that it still gets an answer if any step above throws.
  const OpenRequest request = *from_client_.take(reply.id);
  if (!request.call) return;
  last_use_ = time;
  audit::Result result = result_of(request, outcome_of(reply), reply.line.size(), time);
  result.exit_code = failed_exit_code(reply);
  if (result.exit_code) result.outcome = audit::Outcome::error;
  journal_.result(result);
  if (request.approved && reply.result_type.equals("input_required")) {
    rounds_.expect_repeat(request.approved->first, reply.result["requestState"],
                          request.approved->second, time);
  }
}

void Conversation::pass_to_client(std::string_view line, std::vector<json::View> unmasked) {
  const auto masked = masker_.in_json(line, Masker::Scope::distinctive, std::move(unmasked));
  actions_.forward(Side::client, masked ? std::string_view(*masked) : line);
}

void Conversation::fail_unread(const std::vector<Envelope>& envelopes, const Denial& denial,
                               Instant time) {
  for (const Envelope& envelope : envelopes) {
    const json::View id(envelope.id);
    if (!id || !envelope.says_jsonrpc) continue;
    if (!envelope.has_outcome && !envelope.method.empty()) {
      actions_.send(Side::server,
                    error_reply(id, denial.code, "the request was refused: " + denial.reason));
    } else if (const auto own = own_requests_.extract(id.text())) {
      own_reply(own.mapped(), {}, time);
    } else if (const auto request = from_client_.take(id)) {
      record_end(*request, audit::Outcome::error, 0, time);
      actions_.send(Side::client, error_reply(json::View(request->id), denial.code,
                                              "the server's reply was refused: " + denial.reason));
    }
  }
}

}  // namespace box::proxy
