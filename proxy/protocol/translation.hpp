#pragma once

#include <string>
#include <string_view>

#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Each of these takes a message of one generation, and returns it in the form of the other.
std::string as_modern_request(const Message& request, std::string_view meta);
std::string as_legacy_request(const Message& request);
std::string as_modern_reply(std::string_view line, std::string_view method);
std::string as_legacy_reply(std::string_view line);

}  // namespace box::proxy
