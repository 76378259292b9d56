#include "base/text/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

namespace box {
namespace {

bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80;
}

// Going through upper case also takes the dotless i and the long s into ASCII.
char32_t fold(char32_t character) {
  if (character >= 0x80)
    return utf8proc_tolower(utf8proc_toupper(static_cast<utf8proc_int32_t>(character)));
  return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
}

size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t swapped = diagonal + (letter == right[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({swapped, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

bool has(const Strings& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

void append(Strings& words, const Strings& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::pair<std::string_view, std::string_view> cut(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  while (!text.empty()) {
    const auto [part, rest] = cut(text, separator);
    parts.emplace_back(part);
    text = rest;
  }
  return parts;
}

std::string join(const Strings& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string replaced;
  for (size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    replaced.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return replaced.append(text);
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const char* digits = text.data() + at + 1;
    const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += escaped ? static_cast<char>(byte) : text[at];
    if (escaped) at += 2;
  }
  return decoded;
}

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c + ('a' - 'A'));
  }
  return lowered;
}

bool is_made_of(std::string_view text, std::string_view punctuation) {
  return std::all_of(text.begin(), text.end(), [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           punctuation.find(c) != std::string_view::npos;
  });
}

char32_t take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  utf8proc_int32_t character = bytes[0];
  const auto size = character < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &character);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? character : kReplacementCharacter;
}

void append_character(std::string& text, char32_t character) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    const size_t before = text.size();
    if (take_character(text) == kReplacementCharacter && before - text.size() == 1) return false;
  }
  return true;
}

std::string_view head(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  for (int step = 0; step < 3 && bytes > 0 && is_continuation(text[bytes]); ++step) --bytes;
  return text.substr(0, bytes);
}

bool folds_to(std::string_view text, std::string_view word) {
  for (const char letter : word) {
    if (text.empty() || fold(take_character(text)) != fold(letter)) return false;
  }
  return text.empty();
}

std::string suggest(std::string_view typed, const Strings& choices) {
  const std::string word = lower(head(typed, 64));
  const std::string* best = nullptr;
  size_t shortest = std::max<size_t>(2, word.size() / 3) + 1;
  for (const std::string& choice : choices) {
    if (const size_t distance = edit_distance(word, choice); distance < shortest) {
      shortest = distance;
      best = &choice;
    }
  }
  return best != nullptr ? "did you mean '" + *best + "'?" : "use one of: " + join(choices, ", ");
}

std::string shell_line(const Strings& words) {
  Strings quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && is_made_of(word, "_-+=/.,:@%");
    quoted.push_back(plain ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

}  // namespace box
