#pragma once

#include "config/lock_file.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Returns the lock of the project that the server is from, if there is one.
std::optional<config::Lock> lock_for(const config::Invocation& server);
// Returns the server with its package and its dependencies at the locked versions.
config::Invocation at_locked_version(config::Invocation server,
                                     const std::optional<config::Lock>& lock);
// This step of Plan::from() holds the server's image and definitions to the lock. It sets the
// plan's refusal if the lock is out of date.
void hold_to_lock(Plan& plan, const config::Invocation& invocation, const config::Lock& lock);

}  // namespace box::sandbox
