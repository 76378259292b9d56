#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace box {

// Returns the variable's value, or "" if it is not set.
std::string environment(const char* name);
// Returns every variable, as KEY=VALUE.
std::vector<std::string> whole_environment();

// Returns $HOME, or else the account's home, since a client may start us with no variables.
Path home_folder();
// Returns the home in the user database, or an empty path if our uid is not in it.
Path account_home_folder();
// These return mcp-box's own XDG folders, which may not exist. MCP_BOX_HOME overrides the first.
Path state_folder();
Path settings_folder();
Path data_folder();

// Returns the absolute form of a path that no shell has expanded. It expands `~`, and throws a
// UsageError for an empty path or an unexpanded variable. `what` names the option in errors.
Path user_path(std::string_view typed, std::string_view what);

// Does the same, but a relative path starts at `folder` if that is not empty.
Path user_path_from(const Path& folder, std::string_view typed, std::string_view what);

// Says where a path leads, though its last parts may not exist, and lists the links on the way.
struct ResolvedPath {
  Path end;
  std::vector<Path> links;
};
// Throws a UsageError if the links lead in a circle. On macOS, the names that exist are spelled as
// they are stored, so that two results can be compared as texts.
ResolvedPath follow_links(const Path& absolute);

// Returns the path with no ".", ".." or trailing slash. It does not look at the disk.
std::string tidy(const Path& absolute);

// Returns true if `inner` is `outer` or lies in it. It does not look at the disk.
bool is_within(const Path& inner, const Path& outer);

Path own_executable();

}  // namespace box
