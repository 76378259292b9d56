#pragma once

#include <string>
#include <string_view>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

bool can_show_forms(json::View capabilities);
// Returns the params of an elicitation that asks the user for yes or no.
std::string confirmation_form(std::string_view question);
// Returns the reply that asks a modern client to show the form, and then to repeat its call.
std::string input_required_reply(json::View id, std::string_view form, std::string_view state);
// Returns true for the members of `params` that a client adds when it repeats a call.
inline bool is_round_field(std::string_view key) {
  return key == "requestState" || key == "inputResponses";
}
// Returns the result of our elicitation, which a repeated call carries.
json::View confirmation_in(const Message& call);
// Returns "accept" only for a plain yes, and otherwise "decline", "cancel" or "error".
std::string_view answer_in(json::View result);

}  // namespace box::proxy
