#pragma once

#include "config/lock_file.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// The lock of the project that the server is from, if it has one.
std::optional<config::Lock> lock_for(const Invocation& server);
// The server, with its package at the locked version.
Invocation at_locked_version(Invocation server, const std::optional<config::Lock>& lock);
// Its plan, which holds its image and tools to the lock.
Plan locked_plan(const Invocation& server, const std::optional<config::Lock>& lock);

}  // namespace box::sandbox
