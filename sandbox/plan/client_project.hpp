#pragma once

#include "config/invocation.hpp"

namespace box::sandbox {

// Returns the project that the client has open: the folder in its variable, or else our working
// folder, or else `root`. A guarded folder is passed over, so the path may be empty.
Path client_project(const Path& root);

// Returns the workspace as it was named, or an empty path if there is none. Throws a UsageError.
Path named_workspace(const config::Invocation& invocation);

}  // namespace box::sandbox
