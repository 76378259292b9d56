// These ask the host's git about a workspace, and block.
#pragma once

#include <vector>

#include "base/loop/child.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Runs git in a folder whose repository is not trusted. The status is 1 if there is no git.
Captured run_git(const Path& folder, const Strings& arguments, Milliseconds limit);

// Returns the variables that make commits in the box the user's.
std::vector<Variable> git_identity(const Path& workspace);

// Returns warnings about a linked worktree's missing history, and about hidden files that git
// tracks.
Strings git_warnings(const Spec& spec);

}  // namespace box::launcher
