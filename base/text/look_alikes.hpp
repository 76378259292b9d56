#pragma once

#include <string>

// Text that is pasted from a page or a word processor has characters that only look like ASCII.
namespace box {

enum class LooksLike {
  itself,
  space,  // It shows as a space, or not at all.
  quote,
  punctuation,  // It shows as a dash, a bullet, a comma or a colon.
};

LooksLike looks_like(char32_t character);

// Names a character for an error, as in "a no-break space (U+00A0)".
std::string name_character(char32_t character);

}  // namespace box
