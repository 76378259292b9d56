#pragma once

#include <string>

#include "launcher/placement.hpp"
#include "profiles/data.hpp"

// What a server is given besides the engine's command line, where any user could read it.
namespace box::launcher {

// The entries of launcher/init/protocol.hpp. Throws a UsageError if there is nothing to run.
std::string init_entries(const Spec& spec, const Placement& placement);

// An --env-file. Throws a UsageError for a value that this format would change.
std::string variables_file(const Spec& spec, const Placement& placement);

// Files to mount in /etc, by name.
profiles::Files etc_files(const Spec& spec, const Placement& placement);

}  // namespace box::launcher
