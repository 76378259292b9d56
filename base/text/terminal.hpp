#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace box {

// Returns true for a control character, and for the best known of those that are invisible or
// reorder text. Our JSON escapes exactly these. Pins, locks and hashes depend on that, so this list
// must not change, or follow Unicode's versions.
bool is_always_escaped(char32_t character);

// Returns the text as one line that a terminal only displays. Control characters and all invisible
// ones become escapes.
std::string printable(std::string_view text);
// Does the same for running text, but keeps line ends and tabs, and drops colour codes.
std::string printable_lines(std::string_view text);

// These take printable text, and count in terminal columns.
size_t display_width(std::string_view text);
std::string shorten(std::string_view text, size_t columns);
std::string pad(std::string_view text, size_t columns);

// Lays the rows out in aligned columns, and makes each cell printable.
std::string format_table(const std::vector<Strings>& rows);

// Returns true if stdout is a terminal, and neither NO_COLOR nor TERM forbids colour.
bool stdout_takes_colour();
// Returns 0 if stdout is not a terminal.
size_t stdout_columns();

}  // namespace box
