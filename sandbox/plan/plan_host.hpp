#pragma once

#include "launcher/mounts/mount_rules.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Finds a host:// server's program, and gives the plan its command, variables, working folder and
// read-only mounts. The plan must have its other mounts. Throws a UsageError.
void add_host_program(Plan& plan, const config::Invocation& invocation,
                      const launcher::MountRules& rules);

}  // namespace box::sandbox
