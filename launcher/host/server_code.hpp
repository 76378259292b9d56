#pragma once

#include "launcher/host/host_needs.hpp"

namespace box::launcher {

// Returns the nearest folder, from this one upwards, that has a file such as package.json. The path
// is empty if there is none below the home folder.
Path project_around(const Path& folder);

// Returns true if the name ends as that of a script or archive which an interpreter runs.
bool is_script_name(const Path& path);

// Returns true if the folder has a file such as package.json, or is a repository.
bool is_project(const Path& folder);

// Adds the code that a script or folder belongs to: its project, and the libraries above that. It
// never adds a folder of unrelated things, such as the home folder. Returns the path without links.
// Throws a UsageError if a server could have planted a link on the way.
Path add_code(const Path& path, const HostSearch& search, HostNeeds& needs);

}  // namespace box::launcher
