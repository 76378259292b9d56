#pragma once

#include <memory>

#include "config/invocation.hpp"
#include "policy/floor.hpp"

namespace box::sandbox {

inline constexpr const char* kFloorFile = "/etc/mcp-box/policy.yaml";

// Stacks `dev`, then the policies of a project's server, then `references`. It refuses a file that
// is reached through a link out of `workspace`. A file that `may_read` turns down counts as empty.
policy::Stack stack_policies(const Strings& references, const Path& workspace = {},
                             const config::ProjectServer* origin = nullptr,
                             const std::function<bool(const Path&)>& may_read = nullptr);
// Does the same for a server, with the policies of the user's defaults right after `dev`.
policy::Stack stack_policies_of(const config::Invocation& invocation, const Path& workspace);

// Returns `dev` alone.
const policy::Policy& default_policy();

// Returns the administrator's policy, or null if there is none. Throws a UsageError if it is there
// but can't be used.
std::shared_ptr<const policy::Floor> read_floor(const Path& file = kFloorFile);

// Names an option of `run` that sets a key of the policy.
struct PolicyOption {
  config::Option option;
  std::string_view key;
  bool adds_up = false;  // If this is false, its value replaces that of every policy.
};

// Takes an option's name or a policy's key. Returns null if it has no counterpart.
const PolicyOption* policy_option_for(std::string_view name_or_key);

}  // namespace box::sandbox
