#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/files/client_file.hpp"
#include "config/client_table.hpp"

namespace box::clients {

using Variables = std::map<std::string, std::string>;

// Describes one server in a client's config file, and how the client starts it.
struct ClientEntry {
  // Returns the entries from every section in which some client keeps its servers. Throws a
  // UsageError if there are too many.
  static std::vector<ClientEntry> all_in(const ClientFile& file);

  std::string name;
  Strings key_path;  // These keys lead from the file's root to the map with the command.
  std::string command_key = "command";
  std::string command;
  Strings args;
  Variables env;
  Strings forwarded;    // The client passes these variables on from its own environment.
  std::string folder;   // This is the working folder, if the file names one.
  std::string problem;  // If this is set, it says why the entry is not a usable local command.
};

// Returns a whole config file of this client, with this one entry.
std::string new_client_file(const config::Client& client, const ClientEntry& entry);

// Returns the shell command that adds the entry to Claude Code.
std::string claude_command(const ClientEntry& entry);

}  // namespace box::clients
