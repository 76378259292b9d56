#pragma once

#include <cstdint>
#include <string>

#include "launcher/docker/engine_facts.hpp"
#include "launcher/placement.hpp"

namespace box::launcher {

// The guardian replaces this at the end of a --tmpfs, once it has read the image's list of users.
inline constexpr std::string_view kImageUserOption = ",uid=image";

// Without the init, the engine's CLI reads the server's variables from this descriptor.
inline constexpr int kVariablesFd = 3;

// Linux can have no more processes than this. It stands for no limit on Podman, because some of its
// runtimes read 0 and -1 as a limit of one process.
inline constexpr uint64_t kUnlimitedPids = 4'194'304;

// Returns the label that tells this state folder's containers from other users' and machines'.
std::string owner_label();

// Returns the options without which Podman can't run or build anything on some hosts.
Strings runtime_workarounds(const EngineFacts& engine);

// Returns the engine's `run` command, which holds all of the container's hardening.
Command run_command(const Engine& engine, const Spec& spec, const Placement& placement);

// Returns a command that runs our init alone with the workspace. With a path added, that prints
// when the path was modified.
Command probe_command(const Engine& engine, const Spec& spec, const Placement& placement);

}  // namespace box::launcher
