#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace box {

// Empty when unset.
std::string environment(const char* name);

// $HOME, else the account's folder: clients start us with a bare environment.
Path home_folder();
// From the user database; empty for a uid that is not in it.
Path account_home_folder();
Path state_folder();
Path settings_folder();
Path data_folder();

// The absolute form of a path as a user typed it, with no shell to help. Expands `~`; refuses an
// empty path and an unexpanded variable. `what` names the option in errors.
Path user_path(std::string_view typed, std::string_view what);

// The same for a path in a file, which starts at that file's folder if it is relative.
Path user_path_from(const Path& folder, std::string_view typed, std::string_view what);

// Where a path leads, though its last parts may not exist, and each link followed on the way.
struct Route {
  Path end;
  std::vector<Path> links;
};
Route follow_links(const Path& absolute);

// With no ".", ".." or trailing slash, by name alone.
std::string tidy(const Path& absolute);

// Whether `inner` is `outer` or lies in it, by name alone.
bool is_within(const Path& inner, const Path& outer);

Path own_executable();

}  // namespace box
