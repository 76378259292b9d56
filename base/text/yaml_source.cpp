#include "base/text/yaml_source.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/text/look_alikes.hpp"
#include "base/text/units.hpp"
#include "base/text/yaml.hpp"

namespace box::yaml {
namespace {

// A placeholder is what it stands for, moved into Unicode's last private plane.
constexpr char32_t kFirstPlaceholder = 0x100000;
// A byte that is not UTF-8 is counted from here, where no character is.
constexpr char32_t kFirstStrayByte = 0xD800;

bool needs_placeholder(char32_t c) {
  if (c < 0x20) return c != '\t' && c != '\n';
  return (c >= 0x7F && c <= 0x9F) || c == 0x2028 || c == 0x2029 || c == 0xFFFE || c == 0xFFFF;
}

// Windows PowerShell writes UTF-16 for `> FILE`. Returns nothing if the bytes are not that.
std::optional<std::string> utf8_from_utf16(std::string bytes) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) fail_with_errno("read UTF-16");
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  text.resize(text.size() - out_left);
  return in_left == 0 ? std::optional(text) : std::nullopt;
}

}  // namespace

Source::Source(std::string_view bytes, std::string origin) : origin_(std::move(origin)) {
  if (bytes.size() > kMaxUserFileBytes)
    fail(0, "the file is larger than the limit of " + format_size(kMaxUserFileBytes));
  std::optional<std::string> converted;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    converted = utf8_from_utf16(std::string(bytes));
    if (!converted) fail(0, "the file begins as UTF-16, but is not; save it as UTF-8");
    bytes = *converted;
  }
  text_.reserve(bytes.size());
  for (bytes = without_byte_order_mark(bytes); !bytes.empty();) {
    const auto first_byte = static_cast<unsigned char>(bytes.front());
    const size_t size_before = bytes.size();
    char32_t character = take_character(bytes);
    if (character == '\0') {
      fail(std::count(text_.begin(), text_.end(), '\n'),
           "this line has a NUL byte; save the file as UTF-8 text");
    }
    if (character == '\r' && bytes.starts_with('\n')) continue;
    if (character == '\r') {
      character = '\n';
    } else if (character == kReplacementCharacter && size_before - bytes.size() == 1) {
      character = kFirstPlaceholder + kFirstStrayByte + first_byte;
    } else if (needs_placeholder(character)) {
      character += kFirstPlaceholder;
    }
    append_character(text_, character);
  }
}

std::string_view Source::line(size_t number) const {
  if (number != last_line_) last_line_size_.reset();
  if (number < last_line_) last_line_ = last_line_start_ = 0;
  for (; last_line_ < number; ++last_line_) {
    const size_t end = text_.find('\n', last_line_start_);
    last_line_start_ = end == std::string::npos ? text_.size() : end + 1;
  }
  const std::string_view rest = std::string_view(text_).substr(last_line_start_);
  if (!last_line_size_) last_line_size_ = std::min(rest.size(), rest.find('\n'));
  return rest.substr(0, *last_line_size_);
}

bool Source::respell(size_t line_number, size_t column) {
  const std::string_view whole = line(line_number);
  std::string_view rest = whole;
  for (; column > 0 && !rest.empty(); --column) take_character(rest);
  const std::string_view before = trim(whole.substr(0, whole.size() - rest.size()));
  const size_t at = last_line_start_ + whole.size() - rest.size();
  const std::string_view next = trim(rest);
  // Before a comment or a closing bracket, or after a '-', a tab sets no indentation.
  if (rest.starts_with('\t') &&
      (next.empty() || contains("#]}", next.substr(0, 1)) || before == "-")) {
    const size_t blanks = std::min(rest.size(), rest.find_first_not_of(" \t"));
    text_.replace(at, blanks, blanks, ' ');
    return true;
  }
  if (!rest.starts_with(':')) return false;
  const std::string_view word = rest.substr(0, rest.find_first_of(" \t,[]{}'"));
  if (word.size() > 1 && (before.empty() || contains("[,:", before.substr(before.size() - 1)))) {
    text_.replace(at, word.size(), fmt::format("'{}'", word));
  } else if (rest.starts_with(":,") || rest.starts_with(":}")) {
    text_.insert(at + 1, " ");
  } else {
    return false;
  }
  last_line_size_.reset();
  return true;
}

void Source::fail(size_t line_number, std::string_view problem) const {
  throw PlacedError(fmt::format("{}:{}: {}", origin_, line_number + 1, problem));
}

bool Source::is_placeholder(char32_t character) {
  return character >= kFirstPlaceholder;
}

std::string Source::complaint_about(char32_t character) {
  if (character == '\t') return "this line has a tab; indent with spaces";
  if (!is_placeholder(character)) {
    return fmt::format("this line has {}; retype it in plain ASCII, or quote a value that needs it",
                       name_character(character));
  }
  const char32_t original = character - kFirstPlaceholder;
  if (original >> 8U == kFirstStrayByte >> 8U) {
    return fmt::format(
        "this line has the byte 0x{:02X}, which is not UTF-8; save the file as UTF-8",
        static_cast<uint32_t>(original - kFirstStrayByte));
  }
  return fmt::format("this line has {}; remove it, or write \\u{:04X} between double quotes",
                     name_character(original), static_cast<uint32_t>(original));
}

}  // namespace box::yaml
