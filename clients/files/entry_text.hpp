#pragma once

#include <string>

#include "clients/files/client_entry.hpp"

namespace box::clients {

// Returns a whole config file of this client, with this one entry. Only Codex's has a place for
// the entry's forwarded variables.
std::string new_client_file(const config::Client& client, const ClientEntry& entry);

// Returns the shell command that adds the entry to Claude Code.
std::string claude_command(const ClientEntry& entry);

}  // namespace box::clients
