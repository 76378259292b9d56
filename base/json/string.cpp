#include "base/json/string.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>

#include "base/text/terminal.hpp"
#include "base/text/text.hpp"

namespace box::json {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";
constexpr size_t kUnitSize = 6;  // \uXXXX

std::optional<char32_t> unit_at(std::string_view text) {
  if (text.size() < kUnitSize || !text.starts_with("\\u")) return std::nullopt;
  uint32_t unit = 0;
  const char* end = text.data() + kUnitSize;
  if (std::from_chars(text.data() + 2, end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

// Takes the escape that starts the text; nothing if it is malformed.
std::optional<char32_t> take_escape(std::string_view& text) {
  if (text.size() < 2) return std::nullopt;
  if (const size_t at = kEscapeLetters.find(text[1]); at != std::string_view::npos) {
    text.remove_prefix(2);
    return kEscapedBytes[at];
  }
  const auto first = unit_at(text);
  if (!first) return std::nullopt;
  text.remove_prefix(kUnitSize);
  if (*first < 0xD800 || *first > 0xDFFF) return first;
  const char32_t second = unit_at(text).value_or(0);
  if (*first > 0xDBFF || second < 0xDC00 || second > 0xDFFF) return kReplacementCharacter;
  text.remove_prefix(kUnitSize);
  return 0x10000 + ((*first - 0xD800) << 10U) + (second - 0xDC00);
}

constexpr size_t kBlock = 256;

// Of kBlock bytes, and one after them. Sixteen at a time, as text can hold an escape on every line.
bool has_only_common_escapes(const char* bytes) {
  using Lanes [[gnu::vector_size(16)]] = signed char;
  Lanes other{};
  for (size_t at = 0; at < kBlock; at += sizeof(Lanes)) {
    Lanes here;
    Lanes next;
    std::memcpy(&here, bytes + at, sizeof here);
    std::memcpy(&next, bytes + at + 1, sizeof next);
    other |= (here == '\\') & ~((next == 'n') | (next == '"') | (next == '\\') | (next == 't'));
  }
  const Lanes none{};
  return std::memcmp(&other, &none, sizeof other) == 0;
}

void append_escaped(std::string& out, char32_t character) {
  const auto code = static_cast<uint32_t>(character);
  if (code != '"' && code != '\\' && !is_always_escaped(character)) {
    append_character(out, character);
  } else if (const size_t at = kEscapedBytes.find(static_cast<char>(code));
             code < 0x80 && at != std::string_view::npos) {
    out += '\\';
    out += kEscapeLetters[at];
  } else {
    out += unicode_escape(character);
  }
}

void move_plain(std::string& out, std::string_view& text, char stop) {
  const size_t size = plain_size(text, stop);
  out.append(text.substr(0, size));
  text.remove_prefix(size);
}

}  // namespace

size_t plain_size(std::string_view text, char stop) {
  // Eight bytes at a time: a byte's top bit comes out set if it is odd in any of these ways.
  constexpr uint64_t kEach = 0x0101010101010101;
  size_t at = 0;
  for (uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    const uint64_t odd = word | (word + kEach) | (word - kEach * ' ') |
                         ((word ^ (kEach * '\\')) - kEach) | ((word ^ (kEach * stop)) - kEach);
    if ((odd & (kEach * 0x80)) != 0) break;
  }
  for (const char c : text.substr(at)) {
    if (c < ' ' || c > '~' || c == '\\' || c == stop) break;
    ++at;
  }
  return at;
}

std::string unicode_escape(char32_t character) {
  const auto code = static_cast<uint32_t>(character);
  if (code <= 0xFFFF) return fmt::format("\\u{:04x}", code);
  return fmt::format("\\u{:04x}\\u{:04x}", 0xD7C0 + (code >> 10U), 0xDC00 + (code & 0x3FFU));
}

void append_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (move_plain(out, text, '"'); !text.empty(); move_plain(out, text, '"')) {
    append_escaped(out, take_character(text));
  }
  out += '"';
}

std::string quote(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

bool has_valid_escapes(std::string_view inside) {
  while (!inside.empty()) {
    // Most of a long text is passed over in blocks, none of which may end inside an escape.
    if (inside.size() > kBlock && inside[kBlock - 1] != '\\' &&
        has_only_common_escapes(inside.data())) {
      inside.remove_prefix(kBlock);
      continue;
    }
    const size_t at = inside.find('\\');
    if (at == std::string_view::npos) break;
    inside.remove_prefix(at);
    if (!take_escape(inside)) return false;
  }
  return true;
}

void append_decoded(std::string& out, std::string_view inside) {
  for (size_t at = 0; (at = inside.find('\\')) != std::string_view::npos;) {
    out.append(inside.substr(0, at));
    inside.remove_prefix(at);
    const auto character = take_escape(inside);
    if (!character) inside.remove_prefix(1);
    append_character(out, character.value_or('\\'));
  }
  out.append(inside);
}

void append_sanitized(std::string& out, std::string_view value) {
  for (move_plain(out, value, '\\'); !value.empty(); move_plain(out, value, '\\')) {
    const auto escaped = value.front() == '\\' ? take_escape(value) : std::nullopt;
    const char32_t character = escaped ? *escaped : take_character(value);
    // In valid JSON, a raw control character is white space between tokens.
    if (escaped || character >= ' ') append_escaped(out, character);
  }
}

}  // namespace box::json
