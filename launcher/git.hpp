#pragma once

#include <vector>

#include "launcher/spec.hpp"

// What a workspace's repository means for a launch. These ask the host's git, if any, and block.
namespace box::launcher {

// The variables that make commits in the box the user's.
std::vector<Variable> git_identity(const Path& workspace);

// About a linked worktree's missing history, and hidden files that git tracks.
Words git_warnings(const Spec& spec);

}  // namespace box::launcher
