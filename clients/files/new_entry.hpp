#pragma once

#include "clients/files/client_file.hpp"
#include "config/client_table.hpp"

namespace box::clients {

// Returns a whole config file of this client, with this one entry.
std::string document_for(const config::Client& client, const ClientEntry& entry);
// The entry that starts this program with these arguments. It carries the variables that decide
// where our state and the engine are, and those named, since a client passes few on.
ClientEntry own_entry(const std::string& name, const Strings& arguments, Strings variables = {});
// The command that adds it to Claude Code.
std::string claude_command(const ClientEntry& entry);

}  // namespace box::clients
