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
  if (!is_request_id(id)) return "";
  if (id.is_string()) return "\"" + id.text();
  const std::string_view written = id.raw();
  if (std::all_of(written.begin(), written.end(), [](char c) { return c >= '0' && c <= '9'; }))
    return std::string(written);
  const bool negative = written.starts_with('-');
  const auto size = parse_decimal(written.substr(negative ? 1 : 0));
  if (!size || *size != std::floor(*size) || *size >= 0x1p53) return std::string(written);
  return std::to_string(static_cast<int64_t>(negative ? -*size : *size));
}

}  // namespace box::proxy
