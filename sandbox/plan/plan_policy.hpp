#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Stacks the policies, puts the options on top, and holds the result to the plan's floor. Throws a
// UsageError.
void add_policy(Plan& plan, const config::Invocation& invocation);

// Returns a plan that has only the policy that a server would get from these, with the user's
// defaults and the floor. Throws a UsageError.
Plan plan_of_policies(const Strings& references);

}  // namespace box::sandbox
