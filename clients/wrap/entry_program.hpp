#pragma once

#include "clients/wrap/client_variables.hpp"
#include "clients/wrap/entry_paths.hpp"

namespace box::clients {

// Returns the path at which an entry's own PATH finds a program, with the client's variables left
// in it. Returns just the name if `run` finds the same program without that PATH, or if it has
// none.
std::string program_on_path(const std::string& name, const std::string& folders,
                            const EntryPaths& paths, const ClientVariables& client);

}  // namespace box::clients
