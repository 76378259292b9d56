#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace box {

// Every file in the folders under profiles/.
std::span<const EmbeddedFile> profile_files();

namespace profiles {

// Contents by relative path.
using Files = std::map<std::string, std::string>;

// `folder` ends in a slash.
Files files_under(std::string_view folder);

// Removes a file, and returns its contents; empty if there is none.
std::string take(Files& files, const std::string& path);

}  // namespace profiles
}  // namespace box
