#pragma once

#include <string>
#include <string_view>

#include "base/loop/child.hpp"
#include "launcher/docker/engine_facts.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Returns the cause and the fix for an engine command that failed.
std::string explain_engine_failure(const Captured& answer);

// Returns an engine command's stdout, or throws a Failure with that explanation.
std::string output_of(const Captured& answer);

bool says_image_is_missing(const Captured& answer);
// This is about the source of a `cp`.
bool says_path_is_missing(const Captured& answer);
// Returns true if the engine has no such folder to mount, or may not share it.
bool says_mount_is_missing(std::string_view output);

// Says who sent the SIGKILL that ended a container, as far as the engine's events say.
enum class Killer { unknown, memory_cap, outside };

// `events` has the name of one of the container's events on each line, the oldest first.
Killer killer_in(std::string_view events);

// Explains how a container ended, given the last of its stderr.
std::string explain_exit(const Spec& spec, const EngineFacts& engine, int status,
                         std::string_view last_words, Killer killer = Killer::unknown);

}  // namespace box::launcher
