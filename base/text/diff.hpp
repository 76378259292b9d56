#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"

namespace box {

// Returns the printable hunks of a unified diff of two files, or nothing if they have the same
// lines. It overlooks a byte order mark, and how lines end.
std::string line_diff(std::string_view before, std::string_view after, size_t context = 3);

// Returns the hunks of a unified diff. The lines have no line ends, and `show` spells each.
std::string unified_hunks(const Strings& old_lines, const Strings& new_lines, size_t context,
                          const std::function<std::string(std::string_view)>& show);

// Returns only the lines that were removed ("- ") or added ("+ "). It shows every character of
// them, so it suits a text that the user is asked to trust.
std::string changed_lines(std::string_view before, std::string_view after);

}  // namespace box
