#pragma once

#include <vector>

#include "launcher/spec.hpp"

namespace box::launcher {

// Returns the variables that tell the init which paths the server may not make: each protected one,
// wherever the box could write it. There are none if the box can write nothing of the host's.
// The spec's mounts must not include the guards' yet.
std::vector<Variable> reserved_path_variables(const Spec& spec);

}  // namespace box::launcher
