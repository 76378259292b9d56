#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Returns a failed reply with the sentence added where a model will see it. All else stays byte for
// byte. Returns nothing if the reply has no such place.
std::optional<std::string> with_hint(std::string_view reply, std::string_view sentence);

// Returns what a failed reply says in words: its error's message, or its result's texts.
std::string failure_text(const Message& reply);

}  // namespace box::proxy
