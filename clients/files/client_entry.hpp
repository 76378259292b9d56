#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/files/client_file.hpp"

namespace box::clients {

using Variables = std::map<std::string, std::string>;

// One server in a client's config file, and how the client starts it.
struct ClientEntry {
  // Returns the entries from every section in which some client keeps its servers. Throws a
  // UsageError if there are too many.
  static std::vector<ClientEntry> all_in(const ClientFile& file);

  std::string name;
  Strings key_path;  // The keys that lead from the file's root to the map with the command.
  std::string command_key = "command";
  std::string command;
  Strings args;
  Variables env;
  Strings forwarded;    // Variables that the client passes on from its own environment.
  std::string folder;   // The working folder, if the file names one.
  std::string problem;  // If this is set, it says why the entry is not a usable local command.
};

}  // namespace box::clients
