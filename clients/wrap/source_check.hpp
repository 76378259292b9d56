#pragma once

#include "clients/wrap/runner_command.hpp"

namespace box::clients {

// Throws a UsageError if a package's entry, with this `env`, may now run another package than its
// image would hold. `folder` is where the client starts it, and is empty if that is not known.
void check_same_source(const RunnerCommand& command, const Variables& env, const Path& folder);

}  // namespace box::clients
