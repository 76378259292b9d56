#include "proxy/conversation/client_side.hpp"

#include <fmt/format.h>

#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kCancelled = "notifications/cancelled";
constexpr size_t kKeptArgumentBytes = 1000;

// Most calls name no HOST:PORT, and are spared the copy.
std::string_view head_if_it_names_port(std::string_view arguments) {
  const std::string_view kept = arguments.substr(0, kKeptArgumentBytes);
  for (size_t at = 0;
       (at = kept.find(':', at + 1)) != std::string_view::npos && at + 1 < kept.size();) {
    if (kept[at - 1] != '"' && kept[at + 1] >= '1' && kept[at + 1] <= '9') return kept;
  }
  return "";
}

OpenRequest open_request(const Message& request, Instant time) {
  return {.id = std::string(request.id.raw()),
          .since = time,
          .refusable = Refusable::of(request),
          .stream_line = std::string(is_stream(request.method) ? request.line : ""),
          .is_handshake = is_handshake(request.method),
          .list = list_kind(request.method)};
}

}  // namespace

void ClientSide::take(const Frame& frame, Instant time) {
  if (frame.too_large) {
    return parts_.refuser.refuse_unread(frame.envelopes, "(too large)",
                                        Denial::too_large(context_.max_message));
  }
  take_line(frame.line, {}, time);
  take_released(time);
}

void ClientSide::take_released(Instant time) {
  while (auto message = parts_.upstream.next_released())
    take_line(parts_.commit_queue.keep(std::move(message->line)), message->prior, time);
}

void ClientSide::take_line(json::Padded line, const PriorDecisions& prior, Instant time) {
  const Message message = parser_.parse(line);
  const Handling handling = prior.failure ? Handling::refuse : parts_.upstream.handling();
  const bool is_request =
      message.kind == Message::Kind::request || message.kind == Message::Kind::notification;
  const bool cancels = message.kind == Message::Kind::notification && message.method == kCancelled;
  if (!knows_client_) record_client(message);
  if (const auto held = cancels ? parts_.upstream.take_held(message.request_id) : std::nullopt)
    return parts_.refuser.record_cancelled(*held);  // The server never hears of either.
  if (cancels && cancel_parked(message.request_id, time)) return;
  if (message.kind == Message::Kind::request && ParkedCalls::claims(message))
    return take_repeat_of_parked(message);
  // What lets an open request finish is never held.
  const bool finishes = message.kind == Message::Kind::reply ||
                        (cancels && (parts_.waiting.has(message.request_id) ||
                                     parts_.client_requests.find(message.request_id) != nullptr));

  if (handling == Handling::cache && is_request) {
    if (!answer_from_cache(message, time))
      parts_.upstream.hold(HeldMessage::of(message, {.approval = prior.approval}));
  } else if (handling == Handling::hold && !finishes) {
    parts_.upstream.hold(HeldMessage::of(message, {.approval = prior.approval}));
  } else if (is_request) {
    take_request(message, prior, time);
  } else if (message.kind != Message::Kind::reply) {
    parts_.refuser.refuse_bad_line(message);
  } else if (parts_.server_requests.take(message.id) ||
             (handling == Handling::server && !message.result && !is_request_id(message.id))) {
    // An error with no id answers nothing, and is the server's to read.
    parts_.commit_queue.add(message, false);
  } else if (!parts_.host_prompts.take_reply(message)) {
    parts_.approvals.take_reply(message, time);
  }
}

void ClientSide::record_client(const Message& message) {
  const json::View client =
      message.kind == Message::Kind::request ? client_of(message) : json::View();
  knows_client_ = client["name"].is_string();
  if (knows_client_)
    context_.journal.client(client["name"].text(), client["version"].plain(), revision_of(message));
}

// The call has its record and is with the server already, so its repeat goes nowhere.
void ClientSide::take_repeat_of_parked(const Message& call) {
  if (!parts_.parked.is_repeat(call.id) && parts_.host_prompts.take_repeat(call)) return;
  const std::string target = target_of(call);
  parts_.refuser.refuse(
      call, subject_of(call.id, call.method, target, call.arguments),
      {"approval", "this answer is not for this call, or came too late; call it anew",
       ErrorCode::invalid_params, true});
}

// Returns false if the id is not that of a parked call.
bool ClientSide::cancel_parked(json::View id, Instant time) {
  const std::string first_id = parts_.parked.cancel(id);
  if (first_id.empty()) return false;
  parts_.client_requests.cancel(json::View(first_id), time);
  context_.actions.send(Side::server, cancellation(json::View(first_id)));
  return true;
}

// Returns false if the message needs a server.
bool ClientSide::answer_from_cache(const Message& message, Instant time) {
  const std::string& method = message.method;
  if (check(message, method == policy::kCallTool ? message.name.text() : "", {})) {
    take_request(message, {}, time);  // This refuses it.
  } else if (!message.id) {
    if (!method.starts_with("notifications/")) return false;
    if (method == kCancelled) cancel(message.request_id, time);
    parts_.client_setup.take(message);
  } else if (is_stream(method)) {
    parts_.client_requests.open(open_request(message, time));
    context_.actions.send(Side::client, acknowledgement(message.id, filter_of(message.params)));
  } else if (generation_of(message) == Generation::legacy &&
             (method == "ping" ||
              (method == "logging/setLevel" && !parts_.client_setup.initialize().empty()))) {
    parts_.client_setup.take(message);
    context_.actions.send(Side::client, result_reply(message.id, "{}"));
  } else {
    const auto reply = parts_.cache.reply_to(message);
    if (!reply) return false;
    parts_.refuser.learn_revision(message);
    take_setup(message);
    parts_.client_requests.open(open_request(message, time));
    server_side_.take_cached(*reply, time);
  }
  return true;
}

void ClientSide::take_request(const Message& request, const PriorDecisions& prior, Instant time) {
  parts_.refuser.learn_revision(request);
  const bool recorded = is_call(request.method);
  const std::string target = recorded ? target_of(request) : "";
  audit::Subject subject = subject_of(request.id, request.method, target, request.arguments);
  subject.approval = prior.approval;
  subject.traceparent = request.meta["traceparent"];
  if (const auto denial = check(request, subject.tool, prior)) {
    if (recorded || denial->code != ErrorCode::unavailable) {
      parts_.refuser.refuse(request, subject, *denial);
    } else if (request.id) {
      context_.actions.send(Side::client, error_reply(request.id, denial->code, denial->reason));
    }
    return;
  }
  if (recorded) {
    if (!clear_call(request, target, subject, prior, time)) return;
  } else if (request.method == kCancelled) {
    cancel(request.request_id, time);
  } else {
    take_setup(request);
  }
  admit(request, subject, time);
}

// These checks need neither the server's lists nor the user.
std::optional<Denial> ClientSide::check(const Message& request, std::string_view tool,
                                        const PriorDecisions& prior) {
  if (parts_.client_requests.find(request.id) != nullptr || parts_.waiting.has(request.id) ||
      parts_.parked.is_repeat(request.id))
    return Denial::malformed("protocol.id", "a request with its id is still open");
  if (request.method == policy::kCallTool) {
    if (tool.empty() || tool.size() > kMaxNameBytes || tool.find('\0') != std::string_view::npos) {
      return Denial::malformed("protocol.invalid",
                               "params.name is not a tool's name of at most 1 KiB",
                               ErrorCode::invalid_params);
    }
    if (auto refusal = context_.policy.tools.check(tool))
      return Denial{std::move(refusal->rule), std::move(refusal->reason),
                    ErrorCode::invalid_params};
  }
  // A rule could not judge it, and some servers would still make a string of it.
  if (request.method == policy::kReadResource && !request.uri.is_string())
    return Denial::malformed("protocol.invalid", "params.uri is not a string",
                             ErrorCode::invalid_params);
  const bool recorded = is_call(request.method);
  if (const std::string mask = recorded ? context_.masker.mask_in(request.params.raw()) : "";
      !mask.empty()) {
    return Denial{
        "secret.mask",
        fmt::format("the call was refused, as it has {} in it. That stands for a secret that you "
                    "were not shown, and writing it back would destroy the real value. Leave "
                    "that text untouched, or ask the user to change it",
                    mask),
        ErrorCode::invalid_params, true};
  }
  if (const std::string* reason = parts_.upstream.refusal_for(prior))
    return Denial{"server.down", *reason, ErrorCode::unavailable};
  if (request.id && parts_.client_requests.size() >= kMaxOpenRequests) {
    return Denial{
        "limit.open",
        fmt::format("the limit of {} open requests is reached; wait for a reply", kMaxOpenRequests),
        ErrorCode::limit, true};
  }
  if (const auto failure = recorded ? parts_.commit_queue.retry_log() : std::nullopt)
    return Denial{"audit", "not called, as " + *failure, ErrorCode::unavailable, true};
  return std::nullopt;
}

// Takes a call past the pins, the rules, the user and a snapshot. Returns false if it was refused,
// or waits.
bool ClientSide::clear_call(const Message& call, const std::string& target, audit::Subject& subject,
                            const PriorDecisions& prior, Instant time) {
  using Verdict = policy::Decision::Verdict;
  if (ApprovalRounds::claims(call)) {
    parts_.approvals.take_repeat(call, subject, time);
    return false;
  }
  if (call.method != policy::kReadResource) {
    const policy::Kind kind =
        call.method == policy::kCallTool ? policy::Kind::tool : policy::Kind::prompt;
    const auto refusal = parts_.catalog.check(kind, target);
    if (!prior.listed && (refusal || parts_.listings.is_stale(kind))) {
      parts_.listings.fetch_for(call, subject, kind, time);
      return false;
    }
    if (refusal) {
      parts_.refuser.refuse(call, subject,
                            {refusal->rule, refusal->reason, ErrorCode::invalid_params});
      return false;
    }
  }
  const policy::Decision decision = judge_.decide(call.method, target, call.arguments, time);
  if (decision.verdict == Verdict::deny) {
    parts_.refuser.refuse(
        call, subject, {decision.why.rule, decision.why.reason, ErrorCode::invalid_params, true});
    return false;
  }
  if (decision.verdict == Verdict::ask && !subject.approval) {
    subject.approval = parts_.approvals.require(call, subject, decision, time);
    if (!subject.approval) return false;
  }
  if (parts_.tracked.hold_call(call, subject, prior)) return false;
  if (!prior.snapshot_failure.empty() && parts_.tracked.may_write(subject)) {
    parts_.refuser.refuse(
        call, subject,
        {"track",
         "not called, as --track could not take a snapshot first: " + prior.snapshot_failure,
         ErrorCode::unavailable, true});
    return false;
  }
  judge_.count(decision, time);
  return true;
}

// Notes what a request says about the client, whether the server or the cache answers it.
void ClientSide::take_setup(const Message& request) {
  parts_.catalog.set_client(capabilities_of(request));
  const ListKind* list = list_kind(request.method);
  if (list != nullptr && list->pinned && !request.params["cursor"].is_string())
    parts_.catalog.begin_listing(*list->pinned);
  parts_.client_setup.take(request);
}

void ClientSide::admit(const Message& request, const audit::Subject& subject, Instant time) {
  const bool recorded = is_call(request.method);
  const auto call = recorded ? std::optional(context_.journal.call(subject)) : std::nullopt;
  parts_.commit_queue.add(request, recorded);
  if (!request.id) return;
  OpenRequest open = open_request(request, time);
  open.tool = subject.tool;
  open.call = call;
  open.is_tracked = parts_.tracked.may_write(subject);
  open.cache_key = parts_.cache.key_of(request.method, request.params);
  if (subject.approval) open.approved.emplace(ApprovalRounds::digest(request), *subject.approval);
  if (const json::View given = request.uri ? request.uri : request.arguments; recorded)
    open.arguments_head = head_if_it_names_port(given.raw());
  if (recorded && context_.policy.network.mode == policy::NetworkMode::ask &&
      parts_.client_setup.can_show_forms_for(request)) {
    const bool modern = generation_of(request) == Generation::modern;
    open.askable = {modern ? ApprovalRounds::digest(request) : "",
                    std::string(request.meta["progressToken"].raw())};
  }
  parts_.client_requests.open(std::move(open));
}

void ClientSide::cancel(json::View id, Instant time) {
  for (WaitingCall& call : parts_.waiting.take(id))
    call.list || call.snapshot != 0 ? parts_.refuser.record_cancelled(call.held)
                                    : parts_.approvals.withdraw(std::move(call));
  parts_.client_requests.cancel(id, time);
}

}  // namespace box::proxy
