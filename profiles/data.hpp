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

}  // namespace profiles
}  // namespace box
