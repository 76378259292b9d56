#pragma once

#include "clients/files/client_entry.hpp"
#include "profiles/package.hpp"

namespace box::clients {

// Throws a UsageError if the entry may now run another package than its image would hold. `folder`
// is where the client starts it, and is empty if that is not known.
void check_same_source(const ClientEntry& entry, const profiles::Package& package, bool runs_pipx,
                       const Path& folder);

}  // namespace box::clients
