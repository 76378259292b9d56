#pragma once

#include <vector>

#include "config/options.hpp"
#include "launcher/backend.hpp"
#include "sandbox/manage/boundary.hpp"

namespace box::sandbox {

// Checks the settings, the state folder and the engine, and then a real sandbox from inside. A
// check is left out if one that it depends on has failed. Of `options` it reads --engine.
std::vector<Check> check_setup(const config::Options& options,
                               const launcher::BackendFactory& backends);

}  // namespace box::sandbox
