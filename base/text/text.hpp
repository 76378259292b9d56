#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace box {

using Strings = std::vector<std::string>;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr char32_t kReplacementCharacter = 0xFFFD;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool has(const Strings& words, std::string_view word);
void append(Strings& words, const Strings& more);

// Returns one string for each item. `convert` is a function, or a pointer to a member.
template <typename Range, typename Convert>
Strings strings_of(const Range& items, const Convert& convert) {
  Strings strings;
  for (const auto& item : items) strings.emplace_back(std::invoke(convert, item));
  return strings;
}

inline std::string_view trim(std::string_view text) {
  const auto blank = [](char c) {
    return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
  };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

// Returns the parts before and after the first separator. With no separator, the second is empty.
std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator);
// Returns the parts between separators. An empty last part is left out.
Strings split(std::string_view text, char separator);
std::string join(const Strings& words, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string percent_decoded(std::string_view text);
std::string lower(std::string_view text);
// Returns true if the text has only ASCII letters, digits and the given punctuation.
bool is_made_of(std::string_view text, std::string_view punctuation);

// Returns true if the text has only 0-9 and a-f.
inline bool is_hex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Takes one character off a non-empty text. A malformed byte gives kReplacementCharacter.
char32_t take_character(std::string_view& text);
void append_character(std::string& text, char32_t character);
bool is_valid_utf8(std::string_view text);
// Returns at most `bytes` from the start of the text, and never a part of a character.
std::string_view head(std::string_view text, size_t bytes);

// Returns true if a parser that ignores case could take `text` for the ASCII word `word`.
bool folds_to(std::string_view text, std::string_view word);

// Returns "did you mean 'x'?" for a near miss, or else a text that lists the choices.
std::string suggest(std::string_view typed, const Strings& choices);

// Returns one line that a POSIX shell splits into these words.
std::string shell_line(const Strings& words);

}  // namespace box
