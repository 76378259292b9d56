#pragma once

#include <vector>

#include "launcher/backend.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// Returns true if `run` has an MCP client on its stdio. A plain command and a dry run have none.
bool has_client(const config::Invocation& server);

// Returns the engine's command for `run --dry-run`. Throws a Failure if the lock forbids a launch.
Strings dry_run_command(const config::Invocation& server, const launcher::BackendFactory& backends);

// Holds the servers that `serve` runs.
struct ServePlan {
  Strings names;  // The client sees these, one for each plan.
  std::vector<Plan> plans;
};

// Plans the named servers of the project file, or all of them. Each is lazy unless the file says
// otherwise or `starts_all` is set. Plain commands and dry runs are left out, with a line on
// stderr. Throws a UsageError.
ServePlan plan_serve(const config::Invocation& given, bool starts_all);

}  // namespace box::sandbox
