#pragma once

#include "launcher/backend.hpp"
#include "sandbox/plan/plan.hpp"
#include "sandbox/plan/trial_result.hpp"

namespace box::sandbox {

// Starts the server, lists its tools, and stops it. The run has a log, and fills a lazy server's
// reply cache, but pins nothing. It blocks, and throws an Error if the sandbox can't be set up.
TrialResult try_start(Plan plan, const launcher::BackendFactory& backends);

}  // namespace box::sandbox
