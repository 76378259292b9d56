#pragma once

#include <string_view>

namespace box {

std::string_view version();
// Returns the registry that has this release's images, or "" if this build is not a release.
std::string_view release_registry();

}  // namespace box
