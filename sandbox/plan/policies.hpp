#pragma once

#include "config/project.hpp"
#include "policy/stack.hpp"

namespace box::sandbox {

// Stacks `dev`, then the policies of a project's server, then `references`. It refuses a file that
// is reached through a link out of `workspace`. A file that `may_read` turns down counts as empty.
policy::Stack stack_policies(const Strings& references, const Path& workspace = {},
                             const config::ProjectServer* origin = nullptr,
                             const std::function<bool(const Path&)>& may_read = nullptr);

// Returns `dev` alone.
const policy::Policy& default_policy();

}  // namespace box::sandbox
