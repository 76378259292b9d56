#pragma once

#include <cstdint>
#include <string>

#include "base/json/view.hpp"
#include "base/text/digest.hpp"

namespace box::proxy {

// Returns true for a string or a number of at most kMaxNameBytes.
bool is_request_id(json::View id);

// Returns a key that is equal for all ways to write one id, since a peer may serialize it anew in
// its reply. 7 and "7" have different keys. What is no request id has the key "".
std::string id_key(json::View id);

// Returns an id for a request of mcp-box's own. It is random, so no peer can use or cancel it.
inline std::string own_id() {
  return "mcp-box-" + random_hex(16);
}

}  // namespace box::proxy
