#pragma once

#include <string_view>

namespace box {

std::string_view version();
// Where this release's images are published; empty for any other build.
std::string_view release_registry();

}  // namespace box
