#pragma once

#include "launcher/mounts/host_paths.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Returns the spec's mounts, and then the guards that hide and protect what exists now, wherever
// the box can see it. No link is followed out of the workspace. What can't be guarded is added to
// `warnings`. It runs the spec's search first, if that is still to do.
std::vector<Mount> guarded_mounts(Spec spec, Strings& warnings);

}  // namespace box::launcher
