#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// This step of Plan::from() stacks the policies, and puts the options for tools, the network and
// limits on top. The plan must have its server and its workspace.
void add_policy(Plan& plan, const config::Invocation& invocation);

}  // namespace box::sandbox
