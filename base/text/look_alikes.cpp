#include "base/text/look_alikes.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <string_view>

namespace box {
namespace {

struct LookAlikes {
  char32_t first;
  char32_t last;
  LooksLike likeness;
  std::string_view name;
};

constexpr std::array<LookAlikes, 18> kLookAlikes{{
    {0x00A0, 0x00A0, LooksLike::space, "a no-break space"},
    {0x00AD, 0x00AD, LooksLike::space, "a soft hyphen"},
    {0x2000, 0x200A, LooksLike::space, "a typographic space"},
    {0x200B, 0x200B, LooksLike::space, "a zero-width space"},
    {0x200C, 0x200F, LooksLike::space, "an invisible character"},
    {0x2010, 0x2015, LooksLike::punctuation, "a typographic dash"},
    {0x2018, 0x201F, LooksLike::quote, "a curly quote"},
    {0x2022, 0x2022, LooksLike::punctuation, "a bullet"},
    {0x202A, 0x202E, LooksLike::space, "an invisible character"},
    {0x202F, 0x202F, LooksLike::space, "a narrow no-break space"},
    {0x205F, 0x205F, LooksLike::space, "a typographic space"},
    {0x2060, 0x206F, LooksLike::space, "an invisible character"},
    {0x2212, 0x2212, LooksLike::punctuation, "a minus sign"},
    {0x3000, 0x3000, LooksLike::space, "a full-width space"},
    {0x3001, 0x3001, LooksLike::punctuation, "an ideographic comma"},
    {0xFEFF, 0xFEFF, LooksLike::space, "a byte order mark"},
    {0xFF0C, 0xFF0C, LooksLike::punctuation, "a full-width comma"},
    {0xFF1A, 0xFF1A, LooksLike::punctuation, "a full-width colon"},
}};

const LookAlikes* find_look_alike(char32_t character) {
  for (const LookAlikes& range : kLookAlikes) {
    if (character < range.first) break;
    if (character <= range.last) return &range;
  }
  return nullptr;
}

}  // namespace

LooksLike looks_like(char32_t character) {
  const LookAlikes* range = find_look_alike(character);
  return range != nullptr ? range->likeness : LooksLike::itself;
}

std::string name_character(char32_t character) {
  if (character == '\t') return "a tab";
  const LookAlikes* range = find_look_alike(character);
  return fmt::format("{} (U+{:04X})", range != nullptr ? range->name : "an unprintable character",
                     static_cast<uint32_t>(character));
}

}  // namespace box
