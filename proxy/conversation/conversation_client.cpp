// What a conversation does with the client's messages.

#include <fmt/format.h>

#include <algorithm>

#include "proxy/conversation/conversation.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {
namespace {

std::string was_refused(std::string_view problem) {
  return "the message was refused: " + std::string(problem);
}

}  // namespace

void Conversation::from_client(const Frame& frame, Instant time) {
  if (frame.too_large) {
    refuse_unread(frame.envelopes, "(too large)", too_large());
  } else {
    client_line(frame.line, time, {});
  }
}

void Conversation::client_line(json::Padded line, Instant time, const Clearance& clearance) {
  const Message message = client_parser_.parse(line);
  const bool is_asked =
      message.kind == Message::Kind::request || message.kind == Message::Kind::notification;
  if (message.kind == Message::Kind::notification && message.method == "notifications/cancelled" &&
      drop_held(message.request_id)) {
    return;
  }
  if (upstream_ == Upstream::asleep && is_asked) {
    if (settle_asleep(message, time)) return;
    upstream_ = Upstream::starting;
  }
  // What lets an open request finish is never held.
  const bool finishes =
      message.kind == Message::Kind::reply ||
      (message.method == "notifications/cancelled" &&
       (find_parked(message.request_id) != parked_.end() ||
        (upstream_ == Upstream::draining && from_client_.find(message.request_id) != nullptr)));
  if (upstream_ != Upstream::up && upstream_ != Upstream::down && upstream_ != Upstream::asleep &&
      !finishes) {
    hold(message, {.approval = clearance.approval});
    return;
  }
  switch (message.kind) {
    case Message::Kind::request:
    case Message::Kind::notification:
      client_request(message, time, clearance);
      break;
    case Message::Kind::reply:
      if (take_answer(message, time)) break;
      // An error with no id answers nothing, and is the server's to read.
      if (from_server_.take(message.id) ||
          (upstream_ == Upstream::up && !message.result && !is_request_id(message.id))) {
        staged_.push_back({message.line});
      }
      break;
    case Message::Kind::batch:
      refuse_batch(message);
      break;
    case Message::Kind::invalid: {
      const std::string target = target_of(message);
      const Denial denial{"protocol.invalid", was_refused(message.problem)};
      const bool is_reply = message.method.empty() && (message.result || message.error);
      const audit::Subject subject =
          subject_of(message.id, message.method, target, message.arguments);
      refuse(subject, is_reply, denial);
      if (!subject.id && !is_reply && (message.id || message.method.empty())) {
        actions_.send(Side::client, anonymous_error(revision_, denial.code, denial.reason));
      }
      break;
    }
    case Message::Kind::unreadable:
      refuse_unread(
          sniff(line.text), line.text,
          {"protocol.parse", "its line is not one JSON object in UTF-8", ErrorCode::parse});
      break;
    case Message::Kind::too_deep:
      refuse_unread(sniff(line.text), line.text, too_deep());
      break;
  }
}

void Conversation::client_request(const Message& request, Instant time, Clearance clearance) {
  if (revision_.empty()) revision_ = revision_of(request);
  const bool recorded = is_call(request.method);
  const std::string target = recorded ? target_of(request) : "";
  audit::Subject subject = subject_of(request.id, request.method, target, request.arguments);
  subject.approval = clearance.approval;
  subject.traceparent = request.meta["traceparent"];
  if (const auto denial = check_request(request, subject)) {
    if (recorded || denial->code != ErrorCode::unavailable) {
      refuse(subject, false, *denial, Refusable::of(request));
    } else if (request.id) {
      actions_.send(Side::client, error_reply(request.id, denial->code, denial->reason));
    }
    return;
  }
  if (recorded) {
    if (!clear_call(request, target, subject, time, clearance)) return;
  } else if (request.method == "notifications/cancelled") {
    client_cancels(request.request_id, time);
  } else {
    take_setup(request);
  }
  admit(request, subject, time);
}

// What a request says of the client, whether the server or memory answers it.
void Conversation::take_setup(const Message& request) {
  catalog_.set_client(capabilities_of(request));
  const ListKind* list = list_kind(request.method);
  if (list != nullptr && list->pinned && !request.params["cursor"].is_string())
    catalog_.begin_listing(*list->pinned);
  client_setup_.take(request);
}

void Conversation::admit(const Message& request, const audit::Subject& subject, Instant time) {
  const bool recorded = is_call(request.method);
  const auto call = recorded ? std::optional(journal_.call(subject)) : std::nullopt;
  staged_.push_back({request.line, request.id, recorded});
  if (!request.id) return;
  OpenRequest open{std::string(request.id.raw()), std::string(subject.tool), call, time,
                   Refusable::of(request)};
  if (is_stream(request.method)) open.stream_line = request.line;
  open.memory_key = memory_key(request.method, request.params);
  open.is_handshake = is_handshake(request.method);
  open.list = list_kind(request.method);
  if (recorded) last_use_ = time;
  if (subject.approval) open.approved.emplace(ApprovalRounds::digest(request), *subject.approval);
  if (recorded && policy_.limits.call_timeout) expect(time + *policy_.limits.call_timeout);
  from_client_.add(std::move(open));
}

std::optional<Conversation::Denial> Conversation::check_request(const Message& request,
                                                                const audit::Subject& subject) {
  if (from_client_.find(request.id) != nullptr || find_parked(request.id) != parked_.end()) {
    return Denial{"protocol.id", was_refused("a request with its id is still open")};
  }
  if (request.method == "tools/call") {
    const std::string_view tool = subject.tool;
    if (tool.empty() || tool.size() > kMaxNameBytes || tool.find('\0') != std::string_view::npos) {
      return Denial{"protocol.invalid",
                    was_refused("params.name is not a tool's name of at most 1 KiB"),
                    ErrorCode::invalid_params};
    }
    if (auto refusal = policy_.tools.check(tool)) {
      return Denial{std::move(refusal->rule), std::move(refusal->reason),
                    ErrorCode::invalid_params};
    }
  }
  // A rule could not judge it, and some servers would still make a string of it.
  if (request.method == policy::kReadResource && !request.uri.is_string()) {
    return Denial{"protocol.invalid", was_refused("params.uri is not a string"),
                  ErrorCode::invalid_params};
  }
  if (const std::string mask = is_call(request.method) ? masker_.mask_in(request.params.raw()) : "";
      !mask.empty()) {
    return Denial{
        "secret.mask",
        fmt::format("the call was refused, as it has {} in it. That stands for a secret that you "
                    "were not shown, and writing it back would destroy the real value. Leave "
                    "that text untouched, or ask the user to change it",
                    mask),
        ErrorCode::invalid_params, true};
  }
  if (upstream_ == Upstream::down)
    return Denial{"server.down", down_reason_, ErrorCode::unavailable};
  if (request.id && from_client_.size() >= kMaxOpenRequests) {
    return Denial{
        "limit.open",
        fmt::format("the limit of {} open requests is reached; wait for a reply", kMaxOpenRequests),
        ErrorCode::limit, true};
  }
  if (log_failure_ && is_call(request.method) && (log_failure_ = journal_.flush())) {
    return Denial{"audit", "not called, as " + *log_failure_, ErrorCode::unavailable, true};
  }
  return std::nullopt;
}

std::list<Conversation::Parked>::iterator Conversation::find_parked(json::View id) {
  if (parked_.empty() || !is_request_id(id)) return parked_.end();
  const std::string key = id_key(id);
  return std::find_if(parked_.begin(), parked_.end(),
                      [&](const Parked& parked) { return parked.held.id_key == key; });
}

// Returns true if the request was waiting for a container. The server then never hears of it.
bool Conversation::drop_held(json::View id) {
  if (!is_request_id(id)) return false;
  const auto found = std::ranges::find(held_, id_key(id), &Held::id_key);
  if (found == held_.end()) return false;
  record_dropped(*found);
  held_bytes_ -= found->line.view().text.size() + json::kPadding;
  held_.erase(found);
  return true;
}

void Conversation::record_dropped(const Held& held) {
  const Message call = MessageParser(Side::client).parse(held.line.view());
  if (!is_call(call.method)) return;
  const std::string target = target_of(call);
  journal_.denied(subject_of(call.id, call.method, target, call.arguments), "cancelled",
                  "the client cancelled the call before it could be sent");
}

void Conversation::client_cancels(json::View id, Instant time) {
  if (const auto found = find_parked(id); found != parked_.end()) {
    Parked parked = std::move(*found);
    parked_.erase(found);
    if (parked.question_id.empty()) {
      record_dropped(parked.held);
    } else {
      settle(std::move(parked), "withdrawn", time);
    }
  }
  auto request = from_client_.take(id);
  if (!request || !request->call) return;
  record_end(*request, audit::Outcome::cancelled, 0, time);
  ended_early_.add(std::move(*request));
}

void Conversation::refuse_batch(const Message& batch) {
  const Denial denial{"protocol.batch", was_refused("it is in a batch; send each on its own line")};
  size_t count = 0;
  for (const json::Item& item : json::View(trim(batch.line)).items()) {
    const json::View message = item.value;
    if (!message["method"] && !message["id"]) continue;
    if (++count > kMaxOpenRequests) break;
    const std::string method = message["method"].text();
    const json::View params = message["params"];
    const std::string target = params[method == "resources/read" ? "uri" : "name"].text();
    refuse(subject_of(message["id"], method, target, params["arguments"]), !message["method"],
           denial);
  }
  if (count > 0) return;
  refuse({.excerpt = batch.line}, false, denial);
  actions_.send(Side::client, anonymous_error(revision_, denial.code, denial.reason));
}

void Conversation::refuse_unread(const std::vector<Envelope>& envelopes, std::string_view line,
                                 const Denial& denial) {
  const Denial worded{denial.rule, was_refused(denial.reason), denial.code};
  bool answered = false;
  for (const Envelope& envelope : envelopes) {
    audit::Subject subject =
        subject_of(json::View(envelope.id), envelope.method, envelope.name, {});
    subject.excerpt = line;
    refuse(subject, envelope.is_reply(), worded);
    answered = answered || subject.id;
  }
  if (envelopes.empty()) refuse({.excerpt = line}, false, worded);
  if (!answered)
    actions_.send(Side::client, anonymous_error(revision_, worded.code, worded.reason));
}

void Conversation::refuse(const audit::Subject& subject, bool is_reply, const Denial& denial,
                          Refusable how) {
  journal_.denied(subject, denial.rule, denial.reason);
  if (!subject.id) return;
  if (!is_reply) {
    how.as_result = how.as_result && denial.visible;
    actions_.send(Side::client, how.reply(subject.id, denial.code, denial.reason));
  } else if (from_server_.take(subject.id)) {
    actions_.send(Side::server, error_reply(subject.id, denial.code, denial.reason));
  }
}

}  // namespace box::proxy
