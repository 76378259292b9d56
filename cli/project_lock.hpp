#pragma once

#include "cli/plan.hpp"
#include "config/lock_file.hpp"

namespace box::cli {

// The lock of the project that the server is from, if it has one.
std::optional<config::Lock> lock_for(const Invocation& server);
// The server, with its package at the locked version.
Invocation at_locked_version(Invocation server, const std::optional<config::Lock>& lock);
// Its plan, which holds its image and tools to the lock.
Plan locked_plan(const Invocation& server, const std::optional<config::Lock>& lock);

}  // namespace box::cli
