#include "policy/grants.hpp"

#include <algorithm>

namespace box::policy {

void Grants::add(const HostRule& rule) {
  std::erase_if(never, [&](const HostRule& other) { return rule.covers(other.host, other.port); });
  if (std::ranges::count(allow, rule) == 0) allow.push_back(rule);
}

void Grants::add_never(const HostRule& rule) {
  if (std::ranges::count(never, rule) == 0) never.push_back(rule);
}

bool Grants::remove(const HostRule& rule) {
  const auto is_meant = [&](const HostRule& other) {
    return other.host == rule.host && (rule.port == 0 || other.port == rule.port);
  };
  return std::erase_if(allow, is_meant) + std::erase_if(never, is_meant) > 0;
}

}  // namespace box::policy
