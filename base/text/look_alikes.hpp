#pragma once

#include <string>

// Characters that come with text pasted from a page or a word processor, and look like others.
namespace box {

// True for a character that shows as a space or not at all, but is not ASCII white space.
bool is_odd_space(char32_t character);
bool is_curly_quote(char32_t character);
// True for those two kinds, and for dashes, bullets, commas and colons that are not ASCII.
bool is_look_alike(char32_t character);

// Names a character for an error, as in "a no-break space (U+00A0)".
std::string name_character(char32_t character);

}  // namespace box
