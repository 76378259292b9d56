#pragma once

#include "base/os/paths.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// The spec's mounts, with those that hide and protect what exists now, wherever the box can see it.
// No link is followed out of the workspace. What can't be guarded is added to `warnings`.
// It runs the spec's search first, if that is still to do.
std::vector<Mount> guarded_mounts(Spec spec, Strings& warnings);

// For a path that could not be examined. Throws a Failure if a folder of the user's own is in the
// way, since a server could have closed it in one run in order to open it unguarded in the next.
void refuse_closed_folder(const Path& path);

// Returns true if the path is one line of UTF-8, which is all that an engine takes.
bool is_mountable(const Path& path);

// As follow_links(). A circle of links leads nowhere, and must not stop a launch: the server can
// make one.
Route route_of(const Path& path);

}  // namespace box::launcher
