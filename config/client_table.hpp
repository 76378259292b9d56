#pragma once

#include <span>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::config {

// Says where one MCP client keeps its settings, and how it writes an entry.
struct Client {
  enum class Format { plain, vscode, copilot, codex, opencode };

  // Returns the files that would hold its servers: the user's, then the working folder's.
  std::vector<Path> files() const;
  // Returns only the user's files, the main one first.
  std::vector<Path> user_files() const;

  std::string_view name;
  Format format = Format::plain;
  std::string_view section;  // These dotted keys lead to its servers.

  // A user's file starts at the home folder or at a $VARIABLE. Spaces separate the items of a list.
  std::string_view user_file;
  // The first of these whose variable is set takes the place of `user_file`.
  std::string_view moved_user_files;
  std::string_view more_user_files;

  std::string_view project_file;
  std::string_view more_project_files;
  // It takes servers, hooks or plugins from these paths in a project. They cover its project files.
  std::string_view project_settings;
};

// Returns the clients whose entries we can read and write.
std::span<const Client> supported_clients();
// Returns every client's files and folders in a project, which the default policy protects.
Strings project_settings_names();
// Returns every client's files and folders in the user's home, or where a variable has moved them.
std::vector<Path> user_settings_paths();
// Returns the supported client with this name. Throws a UsageError if there is none.
const Client& client_named(std::string_view name);
// Returns the project folder that a client's file belongs to. The result is empty for a user's
// file or an unknown one.
Path project_folder_of(const Path& file);

}  // namespace box::config
