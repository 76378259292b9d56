#include "proxy/conversation/host_prompts.hpp"

#include "base/json/string.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

void HostPrompts::update(Instant time) {
  Questions& questions = context_.questions;
  if (shown_ == 0 && questions.all().empty()) return;
  // A modern client that cancels the call will never bring the answer.
  const bool is_dropped = elicitation_id_.empty() && !parked_.waits_for(shown_);
  if (client_.has_left() || is_dropped) questions.answer_in_client(shown_, Answer::withdrawn);
  if (questions.is_open(shown_) && questions.all().at(shown_).is_with_client) return;
  if (!elicitation_id_.empty())
    context_.actions.send(Side::client,
                          cancellation(json::View(std::exchange(elicitation_id_, ""))));
  shown_ = 0;
  for (const auto& [number, question] : questions.all()) {
    if (shown_ == 0 && question.topic == Topic::host && question.is_with_client && !question.answer)
      show(number, question.text, time);
  }
}

void HostPrompts::show(uint64_t number, const std::string& text, Instant time) {
  if (!can_ask()) return context_.questions.answer_in_client(number, Answer::failed);
  const OpenRequest* call = requests_.newest(
      [&](const OpenRequest& request) { return is_askable(request) && parked_.can_park(request); });
  if (call == nullptr) return;  // The client owes a repeat, after which we try again.
  shown_ = number;
  const std::string form = confirmation_form(Topic::host, text);
  if (call->refusable.generation == Generation::modern)
    return parked_.park(*call, number, form, time);
  elicitation_id_ = json::quote(own_id());
  context_.actions.send(Side::client,
                        own_message(json::View(elicitation_id_), "elicitation/create", form));
}

bool HostPrompts::take_reply(const Message& reply) {
  if (elicitation_id_.empty() || !reply.id.equals(json::View(elicitation_id_).text())) return false;
  elicitation_id_.clear();
  context_.questions.answer_in_client(std::exchange(shown_, 0),
                                      answer_in(Topic::host, reply.result));
  return true;
}

bool HostPrompts::take_repeat(const Message& call) {
  const auto question = parked_.resume(call);
  if (!question) return false;
  if (shown_ == *question) shown_ = 0;
  // A question that got no response is shown again.
  if (const json::View response = confirmation_in(call))
    context_.questions.answer_in_client(*question, answer_in(Topic::host, response));
  return true;
}

}  // namespace box::proxy
