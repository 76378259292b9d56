#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Decides as whom and where the server starts, and what of its image it can write. It then notes
// each place of the box for the hint that a failed write gets. The plan must have its mounts.
// Throws a UsageError.
void add_process(Plan& plan, const config::Invocation& invocation);

}  // namespace box::sandbox
