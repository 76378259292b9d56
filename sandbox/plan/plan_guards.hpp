#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Returns true if some writable mount shows a part of the workspace. The plan must have one.
bool can_write_in_workspace(const Plan& plan);

// Turns the policy's `hide` and `protect` into the spec's guarded paths and patterns, for the
// workspace. Throws a UsageError.
void add_workspace_guards(Plan& plan, const config::ProjectServer* origin);

// Applies the floor's entries, the user's default paths on the host, and each pattern that starts
// with `**`, to every mounted folder. Call it once all mounts are known. Throws a UsageError if a
// mount itself is to be hidden.
void add_guards_of_other_mounts(Plan& plan);

}  // namespace box::sandbox
