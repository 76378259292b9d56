#pragma once

#include "config/project.hpp"
#include "policy/stack.hpp"

namespace box::sandbox {

// `dev`, then those of a project's server, then these. A file is not read through a link that leads
// out of `workspace`, if given, and counts as empty unless `may_read` agrees.
policy::Stack stack_policies(const Strings& references, const Path& workspace = {},
                             const config::ProjectServer* origin = nullptr,
                             const std::function<bool(const Path&)>& may_read = nullptr);

// Returns `dev` alone.
const policy::Policy& default_policy();

}  // namespace box::sandbox
