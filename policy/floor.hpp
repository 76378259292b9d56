#pragma once

#include <string_view>
#include <vector>

#include "policy/stack.hpp"

namespace box::policy {

// Holds an administrator's policy, which no other policy or option can loosen. Only the keys that
// it sets count, and it never gives a server anything.
class Floor {
 public:
  explicit Floor(const Stack& stack);

  // Makes the policy at least as strict as the floor. Returns the keys whose values it replaced.
  Strings enforce(Policy& policy) const;

  const Workspace& workspace() const { return policy_.workspace; }
  bool keeps_git_read_only() const { return sets("workspace.git") && workspace().git_read_only; }
  // Returns true if the floor can't be kept without the init's check of new files.
  bool needs_init() const;
  // Returns true if the floor has rules that only a proxy, which reads the calls, can keep.
  bool governs_calls() const;
  const NetworkAccess& network() const { return policy_.network; }
  const std::vector<Stack::Part>& parts() const { return parts_; }

 private:
  bool sets(std::string_view key) const;
  void enforce_on_network(NetworkAccess& access, Strings& replaced) const;

  Policy policy_;
  std::vector<Stack::Part> parts_;
};

}  // namespace box::policy
