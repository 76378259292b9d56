#include "proxy/protocol/request_id.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/units.hpp"
#include "proxy/protocol/limits.hpp"

namespace box::proxy {

bool is_request_id(json::View id) {
  return (id.is_string() || id.is_number()) && id.raw().size() <= kMaxNameBytes;
}

std::string id_key(json::View id) {
  if (id.is_string()) return "\"" + id.text();
  const std::string_view spelled = id.raw();
  if (std::all_of(spelled.begin(), spelled.end(), [](char c) { return c >= '0' && c <= '9'; }))
    return std::string(spelled);
  const bool negative = spelled.starts_with('-');
  const auto size = parse_decimal(spelled.substr(negative ? 1 : 0));
  if (!size || *size != std::floor(*size) || *size >= 0x1p53) return std::string(spelled);
  return std::to_string(static_cast<int64_t>(negative ? -*size : *size));
}

}  // namespace box::proxy
