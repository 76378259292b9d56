#pragma once

#include <span>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::config {

struct Client {
  // Those that would hold its servers: the user's, then the project's in the working folder.
  std::vector<Path> files() const;

  std::string_view name;
  std::string_view section;    // The dotted keys of its servers.
  std::string_view user_file;  // In the home folder.
  std::string_view project_file;
  // Other paths in a project that it takes servers, hooks or plugins from, with spaces between.
  std::string_view more_project_paths;
};

// Returns the clients whose entries we can read and write. Those have a section.
std::span<const Client> supported_clients();
// Returns every client's files and folders in a project, which the default policy protects.
Strings project_settings_names();
// Returns every client's files and folders in the user's home.
std::vector<Path> user_settings_paths();
// Throws a UsageError.
const Client& client_named(std::string_view name);
// The folder whose project's file this is; empty if it is a user's, or unknown.
Path project_folder_of(const Path& file);

}  // namespace box::config
