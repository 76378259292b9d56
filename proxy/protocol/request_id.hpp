#pragma once

#include <string>

#include "base/json/view.hpp"

namespace box::proxy {

// A string or a number, within the limit.
bool is_request_id(json::View id);

// Equal for two spellings of one id, as a peer may respell it in its reply. 7 and "7" differ.
std::string id_key(json::View id);

}  // namespace box::proxy
