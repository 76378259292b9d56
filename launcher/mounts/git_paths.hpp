#pragma once

#include <optional>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/time.hpp"

namespace box::launcher {

// Returns what git, run in this folder, takes settings or commands from: its own folders, included
// settings, hooks, scripts that settings name, and each submodule's ".git". These may be missing,
// or lie anywhere. Returns nothing if git has not answered by the deadline.
std::optional<std::vector<Path>> paths_git_obeys(const Path& folder, Instant deadline);

}  // namespace box::launcher
