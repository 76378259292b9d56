#pragma once

#include <string>
#include <string_view>

#include "clients/files/client_entry.hpp"
#include "clients/wrap/client_variables.hpp"

// Boxing a command and boxing a URL share these steps.
namespace box::clients {

// Returns the entry's name in a form that --name takes.
std::string sandbox_name(std::string_view entry_name);

// Returns how the client of this file fills in the entry's variables.
ClientVariables variables_for(const ClientEntry& entry, const Path& file);

// In a file that other people use too, nothing should name this machine without need.
void make_portable(ClientEntry& entry);

}  // namespace box::clients
