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

std::string not_approved(const audit::Subject& call, std::string_view rule, Answer answer) {
  return fmt::format("the {} needs approval by the rule '{}', and {}", phrase_for(call), rule,
                     answer == Answer::expired ? "the user did not answer in time"
                     : answer == Answer::failed
                         ? "the client could not ask the user"
                         : "the user did not give it; don't repeat it unless asked to");
}

}  // namespace

std::optional<uint64_t> Approvals::require(const Message& call, const audit::Subject& subject,
                                           const policy::Decision& decision, Instant time) {
  Strings kind{call.method, target_of(call)};
  append(kind, decision.asked_by);
  const Demand demand{decision.why.rule, sha256_hex(json::Object().texts("", kind).str())};
  if (const auto repeated = rounds_.take_repeat(call, time)) return repeated;
  if (const auto standing = standing_approvals_.find(demand.kind);
      standing != standing_approvals_.end())
    return standing->second;

  const bool modern = generation_of(call) == Generation::modern;
  const bool can_wait = call.id && !client_.has_left();
  const bool client_asks = can_wait && client_.can_show_forms_for(call);
  if (!client_asks && !(can_wait && context_.questions.has_terminal())) {
    refuser_.refuse(call, subject,
                    {demand.rule,
                     decision.why.reason +
                         ", and this client can't ask: it does not offer elicitation. The user can "
                         "answer in a terminal that runs 'mcp-box approve --watch'",
                     ErrorCode::invalid_params, true});
  } else if (client_asks && modern) {
    const std::string form =
        confirmation_form(Topic::call, question_about(subject, demand.rule, context_.masker));
    context_.actions.send(Side::client,
                          input_required_reply(call.id, form, rounds_.open(call, demand, time)));
  } else {
    hold(call, subject,
         {HeldMessage::of(call), time + kApprovalLife, client_asks ? json::quote(own_id()) : "",
          demand});
  }
  return std::nullopt;
}

void Approvals::hold(const Message& call, const audit::Subject& subject, WaitingCall waiting) {
  const std::string text = question_about(subject, waiting.demand.rule, context_.masker);
  const std::string id = waiting.elicitation_id;
  const uint64_t question = waiting.question =
      context_.questions.add({Topic::call, text, !id.empty()});
  if (!waiting_.add(call, subject, std::move(waiting))) {
    context_.questions.remove(question);
  } else if (!id.empty()) {
    context_.actions.send(Side::client, own_message(json::View(id), "elicitation/create",
                                                    confirmation_form(Topic::call, text)));
  }
}

void Approvals::take_repeat(const Message& call, const audit::Subject& subject, Instant time) {
  const auto round = rounds_.close(call);
  if (!round) {
    return refuser_.refuse(
        call, subject,
        {"approval",
         fmt::format("this approval is not for this {}, or was used already; call it anew",
                     phrase_for(subject)),
         ErrorCode::invalid_params, true});
  }
  WaitingCall restored{.held = HeldMessage::of(call), .demand = round->demand};
  restored.held.line = json::PaddedString(ApprovalRounds::restored(call, *round));
  const json::View response = confirmation_in(call);
  if (!response) return upstream_.release(std::move(restored.held));  // That asks again.
  const Answer answer = time > round->expiry ? Answer::expired : answer_in(Topic::call, response);
  if (is_decision(answer) || answer == Answer::expired || !context_.questions.has_terminal())
    return settle(std::move(restored), answer);
  restored.deadline = time + kApprovalLife;
  hold(call, subject, std::move(restored));
}

void Approvals::take_reply(const Message& reply, Instant time) {
  WaitingCall* call = waiting_.find([&](const WaitingCall& each) {
    return !each.elicitation_id.empty() && reply.id.equals(json::View(each.elicitation_id).text());
  });
  if (call == nullptr) return;
  call->elicitation_id.clear();
  time > call->deadline
      ? context_.questions.answer(call->question, Answer::expired)
      : context_.questions.answer_in_client(call->question, answer_in(Topic::call, reply.result));
  take_answers();
}

void Approvals::take_answers() {
  const auto is_answered = [&](const WaitingCall& call) {
    return call.question != 0 && !context_.questions.is_open(call.question);
  };
  for (WaitingCall& call : waiting_.take_if(is_answered)) {
    const Question question = context_.questions.all().at(call.question);
    settle(std::move(call), *question.answer, question.was_answered_in_terminal);
  }
}

void Approvals::expire(Instant time) {
  const auto is_over = [&](const WaitingCall& call) {
    return call.question != 0 && (client_.has_left() || call.deadline <= time);
  };
  for (WaitingCall& call : waiting_.take_if(is_over)) settle(std::move(call), Answer::expired);
}

void Approvals::stop_asking(const WaitingCall& call) {
  if (!call.elicitation_id.empty())
    context_.actions.send(Side::client, cancellation(json::View(call.elicitation_id)));
  context_.questions.remove(call.question);
}

// Records the answer, and refuses the call unless it was a yes.
void Approvals::settle(WaitingCall waiting, Answer answer, bool from_terminal) {
  stop_asking(waiting);
  const Message call = MessageParser(Side::client).parse(waiting.held.line.view());
  const std::string target = target_of(call);
  const std::string& rule = waiting.demand.rule;
  audit::Subject subject = subject_of(call.id, call.method, target, call.arguments);
  subject.approval = context_.journal.approval(subject, rule, for_log(answer, from_terminal));
  if (answer == Answer::for_run) standing_approvals_[waiting.demand.kind] = *subject.approval;
  if (is_yes(answer)) {
    upstream_.release({std::move(waiting.held.line), {.approval = subject.approval}});
  } else if (answer == Answer::withdrawn) {
    context_.journal.denied(subject, rule,
                            "the client cancelled the call before the user answered");
  } else {
    refuser_.refuse(call, subject,
                    {rule, not_approved(subject, rule, answer), ErrorCode::invalid_params, true});
  }
}

}  // namespace box::proxy
