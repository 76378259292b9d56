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

// Makes ids for mcp-box's own requests. A random prefix keeps them apart from a peer's ids.
class OwnIds {
 public:
  std::string next() { return prefix_ + std::to_string(++count_); }

 private:
  std::string prefix_ = "mcp-box-" + random_hex(8) + "-";
  uint64_t count_ = 0;
};

}  // namespace box::proxy
