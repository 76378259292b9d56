#include "proxy/conversation/refuser.hpp"

#include <fmt/format.h>

#include "base/text/units.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {

Denial Denial::too_large(size_t max_message) {
  return {"limit.message",
          fmt::format("it is larger than the limit of {}, which --max-message raises",
                      format_size(max_message)),
          ErrorCode::limit};
}

Denial Denial::too_deep() {
  return {"limit.depth", fmt::format("it is nested deeper than the limit of {}", json::kMaxDepth),
          ErrorCode::limit};
}

Denial Denial::unreadable() {
  return {"protocol.parse", "its line is not one JSON object in UTF-8", ErrorCode::parse};
}

Denial Denial::malformed(std::string rule, std::string_view problem, ErrorCode code) {
  return {std::move(rule), "the message was refused: " + std::string(problem), code};
}

void Refuser::learn_revision(const Message& request) {
  if (revision_.empty()) revision_ = revision_of(request);
}

void Refuser::refuse(const Message& request, const audit::Subject& subject, const Denial& denial) {
  record_and_answer(subject, false, denial,
                    denial.as_result ? Refusable::of(request) : Refusable());
}

void Refuser::refuse_bad_line(const Message& message) {
  if (message.kind == Message::Kind::batch) {
    refuse_batch(message);
  } else if (message.kind == Message::Kind::invalid) {
    refuse_invalid(message);
  } else {
    refuse_unread(
        sniff(message.line), message.line,
        message.kind == Message::Kind::too_deep ? Denial::too_deep() : Denial::unreadable());
  }
}

void Refuser::refuse_invalid(const Message& message) {
  const std::string target = target_of(message);
  const Denial denial = Denial::malformed("protocol.invalid", message.problem);
  const bool is_reply = message.method.empty() && (message.result || message.error);
  const audit::Subject subject = subject_of(message.id, message.method, target, message.arguments);
  record_and_answer(subject, is_reply, denial);
  if (!subject.id && !is_reply && (message.id || message.method.empty())) answer_without_id(denial);
}

void Refuser::refuse_batch(const Message& batch) {
  const Denial denial =
      Denial::malformed("protocol.batch", "it is in a batch; send each on its own line");
  size_t count = 0;
  for (const json::Item& item : json::View(trim(batch.line)).items()) {
    const json::View message = item.value;
    if (!message["method"] && !message["id"]) continue;
    if (++count > kMaxOpenRequests) break;
    const std::string method = message["method"].text();
    const json::View params = message["params"];
    const std::string target = params[method == "resources/read" ? "uri" : "name"].text();
    record_and_answer(subject_of(message["id"], method, target, params["arguments"]),
                      !message["method"], denial);
  }
  if (count > 0) return;
  record_and_answer({.excerpt = batch.line}, false, denial);
  answer_without_id(denial);
}

void Refuser::refuse_unread(const std::vector<Envelope>& envelopes, std::string_view line,
                            const Denial& denial) {
  const Denial worded = Denial::malformed(denial.rule, denial.reason, denial.code);
  bool answered = false;
  for (const Envelope& envelope : envelopes) {
    audit::Subject subject =
        subject_of(json::View(envelope.id), envelope.method, envelope.name, {});
    subject.excerpt = line;
    record_and_answer(subject, envelope.is_reply(), worded);
    answered = answered || subject.id;
  }
  if (envelopes.empty()) record_and_answer({.excerpt = line}, false, worded);
  if (!answered) answer_without_id(worded);
}

void Refuser::record_cancelled(const HeldMessage& held) {
  const Message call = MessageParser(Side::client).parse(held.line.view());
  if (!is_call(call.method)) return;
  const std::string target = target_of(call);
  context_.journal.denied(subject_of(call.id, call.method, target, call.arguments), "cancelled",
                          "the client cancelled the call before it could be sent");
}

// A refused reply leaves the server waiting, so it is the server that gets the error.
void Refuser::record_and_answer(const audit::Subject& subject, bool is_reply, const Denial& denial,
                                Refusable how) {
  context_.journal.denied(subject, denial.rule, denial.reason);
  if (!subject.id) return;
  if (!is_reply) {
    context_.actions.send(Side::client, how.reply(subject.id, denial.code, denial.reason));
  } else if (server_requests_.take(subject.id)) {
    context_.actions.send(Side::server, error_reply(subject.id, denial.code, denial.reason));
  }
}

void Refuser::answer_without_id(const Denial& denial) {
  context_.actions.send(Side::client, anonymous_error(revision_, denial.code, denial.reason));
}

}  // namespace box::proxy
