#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace box::proxy {

// Returns a failed reply with the sentence added where a model will see it. All else stays byte for
// byte. Returns nothing if the reply has no such place.
std::optional<std::string> with_hint(std::string_view reply, std::string_view sentence);

}  // namespace box::proxy
