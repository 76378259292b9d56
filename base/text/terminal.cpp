#include "base/text/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/os/paths.hpp"

namespace box {
namespace {

bool between(char32_t character, char32_t first, char32_t last) {
  return character >= first && character <= last;
}

const utf8proc_property_t& properties_of(char32_t character) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(character));
}

// wcwidth() would need a UTF-8 locale, which a bare environment lacks.
size_t width_of(char32_t character) {
  return character < 0x300 ? 1 : properties_of(character).charwidth;
}

// Unicode calls a character ignorable if it shows as nothing. The selector that gives an emoji its
// colours, or takes them away, does show.
bool is_unprintable(char32_t character, char32_t previous) {
  if (character == 0xFE0E || character == 0xFE0F)
    return properties_of(previous).boundclass != UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC;
  return is_always_escaped(character) ||
         (character >= 0x80 && properties_of(character).ignorable != 0);
}

void append_printable(std::string& out, char32_t character, char32_t previous) {
  const auto code = static_cast<uint32_t>(character);
  if (!is_unprintable(character, previous)) {
    append_character(out, character);
  } else if (character == '\n' || character == '\r' || character == '\t') {
    out += character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
  } else {
    out += code > 0xFFFF ? fmt::format("\\U{:08x}", code) : fmt::format("\\u{:04x}", code);
  }
}

size_t colour_code_size(std::string_view text) {
  if (!text.starts_with("\x1b[")) return 0;
  const size_t end = text.find_first_not_of("0123456789;", 2);
  return end != std::string_view::npos && text[end] == 'm' ? end + 1 : 0;
}

}  // namespace

bool is_always_escaped(char32_t c) {
  if (c < 0x7F) return c < 0x20;
  return c <= 0x9F || c == 0xAD || c == 0x61C || between(c, 0x200B, 0x200F) ||
         between(c, 0x2028, 0x202E) || between(c, 0x2060, 0x206F) || c == 0xFEFF ||
         between(c, 0xFFF9, 0xFFFB) || between(c, 0xE0000, 0xE01EF);
}

std::string printable(std::string_view text) {
  std::string out;
  for (char32_t previous = 0; !text.empty();) {
    const char32_t character = take_character(text);
    append_printable(out, character, std::exchange(previous, character));
  }
  return out;
}

std::string printable_lines(std::string_view text) {
  std::string out;
  for (char32_t previous = 0; !text.empty();) {
    if (const size_t size = colour_code_size(text)) {
      text.remove_prefix(size);
      continue;
    }
    const char32_t character = take_character(text);
    if (character == '\n' || character == '\t') {
      out += static_cast<char>(character);
    } else if (character != '\r' || !text.starts_with('\n')) {
      append_printable(out, character, previous);
    }
    previous = character;
  }
  return out;
}

size_t display_width(std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) columns += width_of(take_character(text));
  return columns;
}

std::string shorten(std::string_view text, size_t columns) {
  if (text.size() <= columns || display_width(text) <= columns) return std::string(text);
  std::string out;
  for (size_t used = 1; !text.empty();) {
    const char32_t character = take_character(text);
    used += width_of(character);
    if (used > columns) break;
    append_character(out, character);
  }
  return out + "…";
}

std::string pad(std::string_view text, size_t columns) {
  return std::string(text).append(columns - std::min(columns, display_width(text)), ' ');
}

std::string format_table(const std::vector<Strings>& rows) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], display_width(printable(row[at])));
    }
  }
  std::string table;
  for (const Strings& row : rows) {
    for (size_t at = 0; at < row.size(); ++at) table += pad(printable(row[at]), widths[at] + 2);
    table.erase(table.find_last_not_of(' ') + 1);
    table += '\n';
  }
  return table;
}

bool stdout_takes_colour() {
  return ::isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

size_t stdout_columns() {
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace box
