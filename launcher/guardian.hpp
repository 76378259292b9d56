#pragma once

#include "base/text.hpp"

namespace box::launcher {

// The hidden command under which mcp-box runs itself as a guardian.
inline constexpr const char* kGuardianCommand = "__guardian";
// The read end of a pipe whose other end only mcp-box holds.
inline constexpr int kLifelineFd = 4;

// Runs the engine's CLI, and removes the container when the CLI ends or the lifeline closes, as it
// does even if mcp-box is killed. `arguments` are the container's name and the CLI's command line.
// Returns the CLI's exit status.
int run_guardian(const Words& arguments);

}  // namespace box::launcher
