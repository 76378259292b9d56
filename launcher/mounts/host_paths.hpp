// These look at paths on the host that a server may have tampered with in an earlier run.
#pragma once

#include <filesystem>

#include "base/os/paths.hpp"

namespace box::launcher {

// Returns what status_of() does, but for a link it describes the link itself.
std::filesystem::file_status link_status_of(const Path& path);

// Returns what follow_links() does, but a circle of links gets an empty end. A server can make such
// a circle, so it must not stop a launch.
ResolvedPath resolve_on_host(const Path& path);

// Returns true for a folder in which unrelated things lie side by side, such as /tmp, the home
// folder or ~/Downloads. It is never taken for a project.
bool is_shared_folder(const Path& folder);

// Returns true if the path is one line of UTF-8, which is all that an engine takes.
bool is_mountable(const Path& path);

// Takes a path that could not be examined, and throws a Failure if a folder of the user's own is in
// the way. A server could have closed that in one run, in order to open it unguarded in the next.
void refuse_closed_folder(const Path& path);

}  // namespace box::launcher
