#pragma once

#include <string>

#include "launcher/placement.hpp"

namespace box::launcher {

// On the engine's stream, the descriptor from which its CLI reads the variables.
inline constexpr int kVariablesFd = 3;

// Options without which Podman can't run or build anything on some hosts.
Words runtime_workarounds(const EngineFacts& engine);

// All of the hardening is here.
Command run_command(const Engine& engine, const Spec& spec, const Placement& placement);

}  // namespace box::launcher
