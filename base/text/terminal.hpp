#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace box {

// Control characters, and those that are invisible or reorder the text around them.
bool is_unprintable(char32_t character);

// The text as one line that a terminal only displays: anything unprintable is spelled as an escape.
std::string printable(std::string_view text);
// The same for running text: line ends and tabs stay, colour codes are dropped.
std::string printable_lines(std::string_view text);

// These take printable text, and count terminal columns.
size_t display_width(std::string_view text);
std::string shorten(std::string_view text, size_t columns);
std::string pad(std::string_view text, size_t columns);

// Aligned columns, each cell made printable.
std::string format_table(const std::vector<Strings>& rows);

bool stdout_takes_colour();
// 0 if stdout is not a terminal.
size_t stdout_columns();

}  // namespace box
