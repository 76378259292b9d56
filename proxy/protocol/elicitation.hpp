#pragma once

#include <string>
#include <string_view>

#include "audit/write/journal.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Says what the user is asked to allow.
enum class Topic { call, host };

// Says how a question ended.
enum class Answer {
  once,
  for_run,
  always,
  no,
  never,
  // In the rest, the user decided nothing.
  cancelled,
  expired,
  failed,     // The client could not ask.
  withdrawn,  // What was asked about has ended.
};

inline bool is_yes(Answer answer) {
  return answer <= Answer::always;
}
inline bool is_decision(Answer answer) {
  return answer <= Answer::never;
}
audit::Answer for_log(Answer answer, bool from_terminal);

bool can_show_forms(json::View capabilities);
// Returns the params of an elicitation that asks the user for yes or no. It needs no input.
std::string confirmation_form(Topic topic, std::string_view question);
// Returns the reply that asks a modern client to show the form, and then to repeat its call.
std::string input_required_reply(json::View id, std::string_view form, std::string_view state);
// Returns true for the members of `params` that a client adds when it repeats a call.
inline bool is_round_field(std::string_view key) {
  return key == "requestState" || key == "inputResponses";
}
// Returns the result of our elicitation, which a repeated call carries.
json::View confirmation_in(const Message& call);
// Reads the result of a confirmation_form(). Whatever is not plainly a yes is none.
Answer answer_in(Topic topic, json::View result);

}  // namespace box::proxy
