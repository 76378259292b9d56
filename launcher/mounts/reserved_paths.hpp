#pragma once

#include <optional>

#include "launcher/spec.hpp"

namespace box::launcher {

// Returns the paths that the init keeps the server from making: each protected one, wherever the
// box could write it. Returns nothing if the box can write nothing of the host's. The spec's mounts
// must not include the guards' yet.
std::optional<Strings> reserved_paths(const Spec& spec);

}  // namespace box::launcher
