#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clients/files/client_file.hpp"
#include "clients/files/remote_entry.hpp"
#include "config/client_table.hpp"

namespace box::clients {

using Variables = std::map<std::string, std::string>;

// Describes one server in a client's config file, and how the client starts it.
struct ClientEntry {
  // Returns the entries from every section in which some client keeps its servers. Throws a
  // UsageError if there are too many.
  static std::vector<ClientEntry> all_in(const ClientFile& file);

  // These three change the entry in a file, in the form that its client reads.
  void set_command(ClientFile& file, const std::string& program) const;
  void set_args(ClientFile& file, const Strings& words) const;
  void add_variable(ClientFile& file, const std::string& variable, const std::string& value) const;
  // Returns the text as it would stand between the quotes of a string in this entry.
  std::string as_written(const std::string& text) const;

  std::string name;
  Strings key_path;  // These keys lead from the file's root to the map with the command.
  std::string command_key = "command";
  std::string args_key = "args";  // opencode has one list for both, so there it is `command_key`.
  std::string env_key = "env";
  // In the values below, opencode's {env:NAME} and {file:PATH} are given as ${env:NAME} and
  // ${file:PATH}, so that every client's references begin with a dollar sign.
  std::string command;
  Strings args;
  Variables env;
  Strings forwarded;     // The client passes these variables on from its own environment.
  std::string env_file;  // The client also sets the variables in this file, if one is named.
  std::string folder;    // This is the working folder, if the file names one.
  std::string problem;   // If this is set, it says why the entry is not a usable local command.
  std::optional<RemoteEntry> remote;  // This is set if it has a URL in place of a command.
};

}  // namespace box::clients
