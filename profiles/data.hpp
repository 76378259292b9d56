#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace box {

// Returns every file in the folders under profiles/. The build generates this function.
std::span<const EmbeddedFile> profile_files();

namespace profiles {

// Maps each relative path to the file's contents.
using Files = std::map<std::string, std::string>;

// Returns the embedded files in a folder of profiles/, whose name must end in a slash.
Files files_under(std::string_view folder);

// Removes a file from the map and returns its contents, or "" if it is not there.
std::string take_file(Files& files, const std::string& path);

}  // namespace profiles
}  // namespace box
