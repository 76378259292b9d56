#pragma once

#include "proxy/router/parts.hpp"

namespace box::proxy {

// Replies to a request for a list, or sends a request to the server that its name or URI belongs
// to, or refuses it. If that needs the servers' lists, the request goes to FanOuts, and the caller
// dispatches it again with `has_lists` once it is ready.
void dispatch(RouterParts& parts, const Message& request, Instant time, bool has_lists);

}  // namespace box::proxy
