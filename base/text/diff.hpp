#pragma once

#include <string>
#include <string_view>

namespace box {

// The lines that differ, as the hunks of a unified diff, made printable. Empty if none does.
std::string line_diff(std::string_view before, std::string_view after, size_t context = 3);

}  // namespace box
