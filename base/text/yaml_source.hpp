#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace box::yaml {

// Holds a YAML file's text in the form that libyaml needs: UTF-8 with line feeds. Lines and columns
// count from 0, as libyaml's do.
//
// libyaml refuses control characters and bytes that are not UTF-8 even in a comment, and it ends a
// comment at characters that editors don't show as a line's end. Each of those is replaced by a
// placeholder here, which is harmless in a comment and is refused in a value.
class Source {
 public:
  // `bytes` are UTF-8, or UTF-16 with a byte order mark. `origin` names the file in errors.
  Source(std::string_view bytes, std::string origin);

  const std::string& text() const { return text_; }
  // This takes constant time on average while the numbers asked for don't fall.
  std::string_view line(size_t number) const;

  // YAML 1.2 allows a tab on a blank line or after a list's '-', `{key:}` and `[:8080]`, but
  // libyaml does not. If one of them is at this place, this spells it in a way that libyaml takes,
  // and returns true.
  bool respell(size_t line_number, size_t column);

  // Throws a UsageError that names the file and the line.
  [[noreturn]] void fail(size_t line_number, std::string_view problem) const;

  static bool is_placeholder(char32_t character);
  // Names a character of this text for an error, and says what to do about it.
  static std::string complaint_about(char32_t character);

 private:
  std::string origin_;
  std::string text_;
  mutable size_t last_line_ = 0;
  mutable size_t last_line_start_ = 0;
  mutable std::optional<size_t> last_line_size_;
};

}  // namespace box::yaml
