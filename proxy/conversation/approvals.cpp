#include "proxy/conversation/approvals.hpp"

#include <fmt/format.h>

#include "base/json/string.hpp"
#include "base/text/terminal.hpp"
#include "proxy/conversation/own_requests.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/elicitation.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxShownBytes = 4000;

// Returns a phrase such as "call to 'echo'".
std::string phrase_for(const audit::Subject& call) {
  if (call.method == policy::kCallTool) return fmt::format("call to '{}'", printable(call.tool));
  return fmt::format("{} '{}'", call.method == policy::kGetPrompt ? "use of the prompt" : "read of",
                     printable(head(call.target, kMaxShownBytes)));
}

// Each argument gets its own room, so that a long one can't push another out of sight.
std::string question_about(const audit::Subject& call, const std::string& rule,
                           const Masker& masker) {
  std::string text =
      fmt::format("mcp-box: allow this {}? (rule: {})",
                  masker.in_text(phrase_for(call), Masker::Scope::distinctive), rule);
  const auto show = [&](const std::string& name, json::View value) {
    std::string sanitized;
    json::append_sanitized(sanitized, value.raw());
    const std::string whole =
        printable(name) + ": " + masker.in_text(sanitized, Masker::Scope::distinctive);
    const std::string_view shown = head(whole, kMaxShownBytes);
    text.append("\n").append(shown);
    if (shown.size() < whole.size())
      text += fmt::format("… ({} more bytes NOT SHOWN)", whole.size() - shown.size());
  };
  if (call.arguments && !call.arguments.is_object()) show("arguments", call.arguments);
  for (const json::Item& item : call.arguments.items()) {
    if (item.key) show(item.key.text(), item.value);
  }
  return text;
}

std::string not_approved(const audit::Subject& call, std::string_view rule,
                         std::string_view answer) {
  return fmt::format("the {} needs approval by the rule '{}', and {}", phrase_for(call), rule,
                     answer == "expired" ? "the user did not answer in time"
                     : answer == "error"
                         ? "the client could not ask the user"
                         : "the user did not give it; don't repeat it unless asked to");
}

}  // namespace

void Approvals::ask(const Message& call, const audit::Subject& subject, const policy::Refusal& why,
                    Instant time) {
  const bool modern = generation_of(call) == Generation::modern;
  const json::View capabilities =
      modern ? capabilities_of(call) : json::View(client_.initialize())["capabilities"];
  if (!call.id || client_.has_left() || !can_show_forms(capabilities)) {
    refuser_.refuse(
        call, subject,
        {why.rule, why.reason + ", and this client can't ask: it does not offer elicitation",
         ErrorCode::invalid_params, true});
    return;
  }
  const std::string form = confirmation_form(question_about(subject, why.rule, context_.masker));
  if (modern) {
    context_.actions.send(Side::client,
                          input_required_reply(call.id, form, rounds_.open(call, why.rule, time)));
    return;
  }
  const std::string id = json::quote(own_id());
  if (waiting_.add(call, subject, {HeldMessage::of(call), time + kApprovalLife, id, why.rule}))
    context_.actions.send(Side::client, own_message(json::View(id), "elicitation/create", form));
}

std::optional<HeldMessage> Approvals::take_repeat(const Message& call,
                                                  const audit::Subject& subject, Instant time) {
  const auto round = rounds_.close(call);
  if (!round) {
    refuser_.refuse(
        call, subject,
        {"approval",
         fmt::format("this approval is not for this {}, or was used already; call it anew",
                     phrase_for(subject)),
         ErrorCode::invalid_params, true});
    return std::nullopt;
  }
  HeldMessage restored{json::PaddedString(ApprovalRounds::restored(call, *round))};
  const json::View response = confirmation_in(call);
  if (!response) return restored;  // Judging it again asks again.
  return settle({.held = std::move(restored), .rule = round->rule},
                time > round->expiry ? "expired" : answer_in(response));
}

std::optional<HeldMessage> Approvals::take_answer(const Message& reply, Instant time) {
  auto answered = waiting_.take_if([&](const WaitingCall& call) {
    return !call.question_id.empty() && reply.id.equals(json::View(call.question_id).text());
  });
  if (answered.empty()) return std::nullopt;
  WaitingCall& call = answered.front();
  call.question_id.clear();
  const bool late = time > call.deadline;
  return settle(std::move(call), late ? "expired" : answer_in(reply.result));
}

void Approvals::expire(Instant time) {
  const auto is_over = [&](const WaitingCall& call) {
    return !call.question_id.empty() && (client_.has_left() || call.deadline <= time);
  };
  for (WaitingCall& call : waiting_.take_if(is_over)) settle(std::move(call), "expired");
}

// Records the answer, and refuses the call unless it was a yes. An open question is withdrawn.
std::optional<HeldMessage> Approvals::settle(WaitingCall waiting, std::string_view answer) {
  if (!waiting.question_id.empty())
    context_.actions.send(Side::client, cancellation(json::View(waiting.question_id)));
  const Message call = MessageParser(Side::client).parse(waiting.held.line.view());
  const std::string target = target_of(call);
  const std::string& rule = waiting.rule;
  audit::Subject subject = subject_of(call.id, call.method, target, call.arguments);
  subject.approval = context_.journal.approval(subject, rule, answer);
  if (answer == "accept")
    return HeldMessage{std::move(waiting.held.line), {.approval = subject.approval}};
  if (answer == "withdrawn") {
    context_.journal.denied(subject, rule,
                            "the client cancelled the call before the user answered");
  } else {
    refuser_.refuse(call, subject,
                    {rule, not_approved(subject, rule, answer), ErrorCode::invalid_params, true});
  }
  return std::nullopt;
}

}  // namespace box::proxy
