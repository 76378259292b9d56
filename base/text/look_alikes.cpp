#include "base/text/look_alikes.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace box {
namespace {

enum class Likeness { space, quote, punctuation };

struct LookAlikes {
  char32_t first;
  char32_t last;
  Likeness likeness;
  std::string_view name;
};

constexpr std::array<LookAlikes, 18> kLookAlikes{{
    {0x00A0, 0x00A0, Likeness::space, "a no-break space"},
    {0x00AD, 0x00AD, Likeness::space, "a soft hyphen"},
    {0x2000, 0x200A, Likeness::space, "a typographic space"},
    {0x200B, 0x200B, Likeness::space, "a zero-width space"},
    {0x200C, 0x200F, Likeness::space, "an invisible character"},
    {0x2010, 0x2015, Likeness::punctuation, "a typographic dash"},
    {0x2018, 0x201F, Likeness::quote, "a curly quote"},
    {0x2022, 0x2022, Likeness::punctuation, "a bullet"},
    {0x202A, 0x202E, Likeness::space, "an invisible character"},
    {0x202F, 0x202F, Likeness::space, "a narrow no-break space"},
    {0x205F, 0x205F, Likeness::space, "a typographic space"},
    {0x2060, 0x206F, Likeness::space, "an invisible character"},
    {0x2212, 0x2212, Likeness::punctuation, "a minus sign"},
    {0x3000, 0x3000, Likeness::space, "a full-width space"},
    {0x3001, 0x3001, Likeness::punctuation, "an ideographic comma"},
    {0xFEFF, 0xFEFF, Likeness::space, "a byte order mark"},
    {0xFF0C, 0xFF0C, Likeness::punctuation, "a full-width comma"},
    {0xFF1A, 0xFF1A, Likeness::punctuation, "a full-width colon"},
}};

const LookAlikes* find_look_alike(char32_t character) {
  for (const LookAlikes& range : kLookAlikes) {
    if (character < range.first) break;
    if (character <= range.last) return &range;
  }
  return nullptr;
}

}  // namespace

bool is_odd_space(char32_t character) {
  const LookAlikes* range = find_look_alike(character);
  return range != nullptr && range->likeness == Likeness::space;
}

bool is_curly_quote(char32_t character) {
  const LookAlikes* range = find_look_alike(character);
  return range != nullptr && range->likeness == Likeness::quote;
}

bool is_look_alike(char32_t character) {
  return find_look_alike(character) != nullptr;
}

std::string name_character(char32_t character) {
  if (character == '\t') return "a tab";
  const LookAlikes* range = find_look_alike(character);
  return fmt::format("{} (U+{:04X})", range != nullptr ? range->name : "an unprintable character",
                     static_cast<uint32_t>(character));
}

}  // namespace box
