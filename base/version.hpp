#pragma once

#include <string_view>

namespace box {

std::string_view version();

}  // namespace box
