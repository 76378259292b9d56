#pragma once

#include <optional>
#include <vector>

#include "base/text/time.hpp"
#include "launcher/spec.hpp"

// What a workspace's repository means for a launch. These ask the host's git, if any, and block.
namespace box::launcher {

// The variables that make commits in the box the user's.
std::vector<Variable> git_identity(const Path& workspace);

// Returns what git, run in this folder, takes settings or commands from: its own folders, included
// settings, hooks, scripts that settings name, and each submodule's ".git". These may be missing,
// or lie anywhere. Returns nothing if git has not answered by the deadline.
std::optional<std::vector<Path>> paths_git_obeys(const Path& folder, Instant deadline);

// About a linked worktree's missing history, and hidden files that git tracks.
Strings git_warnings(const Spec& spec);

}  // namespace box::launcher
