#pragma once

#include "config/clients/client_file.hpp"
#include "profiles/package.hpp"

namespace box::cli {

// Throws a UsageError if the entry may now run another package than its image would hold. `folder`
// is where the client starts it, and is empty if that is not known.
void check_same_source(const config::ClientEntry& entry, const profiles::Package& package,
                       bool runs_pipx, const Path& folder);

}  // namespace box::cli
