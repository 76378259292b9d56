#pragma once

#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// A server that can write its own package's folder chooses what its next build runs, and a build
// has a network. This step of Plan::from() makes the folder read-only if it lies inside the
// workspace, and warns if the server can write it in any other way.
void guard_package_folder(Plan& plan);

}  // namespace box::sandbox
