#pragma once

#include <string>
#include <string_view>

namespace box::proxy {

// Returns how much of the value is an authentication scheme, such as "Bearer ", and not the key.
size_t scheme_size(std::string_view value);

// Returns a random text with the key's prefix, length, alphabet and punctuation. Throws a
// UsageError that names the secret if the key is too short for that, or can't be in a header.
std::string make_placeholder(const std::string& name, std::string_view key);

}  // namespace box::proxy
