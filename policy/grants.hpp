#pragma once

#include <vector>

#include "policy/host_rule.hpp"

namespace box::policy {

// Holds the user's lasting answers about one server's hosts.
struct Grants {
  // This ends each "never" that the rule covers.
  void add(const HostRule& rule);
  void add_never(const HostRule& rule);
  // Removes the rule from both lists; with no port, it removes its host on every port. Returns
  // false if there was nothing to remove.
  bool remove(const HostRule& rule);
  bool operator==(const Grants&) const = default;

  std::vector<HostRule> allow;
  std::vector<HostRule> never;  // The user is not asked about these.
};

}  // namespace box::policy
