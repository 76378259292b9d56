#pragma once

#include <cstdint>
#include <string>

#include "launcher/docker/engine_facts.hpp"
#include "launcher/placement.hpp"

namespace box::launcher {

// On the engine's stream, the descriptor from which its CLI reads the variables.
inline constexpr int kVariablesFd = 3;

// The most processes that Linux can have. This stands for no limit on Podman, because some of its
// runtimes read 0 and -1 as a limit of one process.
inline constexpr uint64_t kUnlimitedPids = 4'194'304;

// Returns the label that tells this state folder's containers from other users' and machines'.
std::string owner_label();

// Options without which Podman can't run or build anything on some hosts.
Strings runtime_workarounds(const EngineFacts& engine);

// All of the hardening is here.
Command run_command(const Engine& engine, const Spec& spec, const Placement& placement);

}  // namespace box::launcher
