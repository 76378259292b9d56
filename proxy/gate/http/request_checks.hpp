#pragma once

#include <cstdint>
#include <string_view>

#include "proxy/gate/http/head.hpp"

namespace box::proxy::http {

// Throws a BadMessage if two parsers could disagree on where the message ends.
void require_clear_framing(const Head& message);

// Does the same for a request, and also if it is not for a path of the host that was connected to.
void require_plain_request(const Head& request, std::string_view host, uint16_t port);

// Returns true if the request asks the server to take it for another method or path.
bool overrides_request_line(const Head& request);

}  // namespace box::proxy::http
