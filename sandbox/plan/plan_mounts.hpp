#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// This step of Plan::from() decides what the sandbox sees of the host's files, and which paths in
// the workspace are guarded. The plan must have its name and its policy.
void add_mounts(Plan& plan, const config::Invocation& invocation, const Path& named_workspace);

}  // namespace box::sandbox
