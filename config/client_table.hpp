#pragma once

#include <span>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::config {

// Says where one MCP client keeps its settings.
struct Client {
  // Returns the files that would hold its servers: the user's, then the working folder's.
  std::vector<Path> files() const;

  std::string_view name;
  std::string_view section;    // These dotted keys lead to its servers.
  std::string_view user_file;  // This starts at the home folder.
  std::string_view project_file;
  // It takes servers, hooks or plugins from these paths in a project too. Spaces separate them.
  std::string_view more_project_paths;
};

// Returns the clients whose entries we can read and write. Those have a section.
std::span<const Client> supported_clients();
// Returns every client's files and folders in a project, which the default policy protects.
Strings project_settings_names();
// Returns every client's files and folders in the user's home.
std::vector<Path> user_settings_paths();
// Returns the supported client with this name. Throws a UsageError if there is none.
const Client& client_named(std::string_view name);
// Returns the project folder that a client's file belongs to. The result is empty for a user's
// file or an unknown one.
Path project_folder_of(const Path& file);

}  // namespace box::config
