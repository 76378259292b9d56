#pragma once

#include <string_view>

#include "launcher/docker/preparation.hpp"

namespace box::launcher {

// mcp-box runs itself as a guardian under this hidden command.
inline constexpr const char* kGuardianCommand = "__guardian";
// The guardian has here the read end of a pipe whose other end only mcp-box holds.
inline constexpr int kLifelineFd = 4;
// mcp-box sends this on the lifeline when the container's folder is ready.
inline constexpr std::string_view kGoAhead = "g";

// Returns the words that go before the engine's command line to run it under a guardian.
Strings guardian_arguments(const Preparation& needs);

// Carries out the preparation, and runs the engine's CLI. Removes the container
// and its folder when the CLI ends or the lifeline closes, as it does even if mcp-box is killed.
// Returns the CLI's exit status.
int run_guardian(const Strings& arguments);

}  // namespace box::launcher
