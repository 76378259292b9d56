#include "base/text/excerpt.hpp"

#include <algorithm>

#include "base/text/text.hpp"

namespace box {
namespace {

constexpr size_t kExcerptLines = 4;
constexpr size_t kExcerptLineBytes = 400;

bool is_only_brackets(std::string_view line) {
  return line.find_first_not_of(" \t\r[]{}(),;^~") == std::string_view::npos;
}

// A runtime prints an error's message at the margin, and indents its stack and its fields.
bool is_error_message(std::string_view line) {
  const std::string start = lower(head(line, kExcerptLineBytes));
  return !line.starts_with(' ') && !line.starts_with('\t') &&
         (contains(start, "error") || contains(start, "exception") || contains(start, "panic") ||
          contains(start, "fatal"));
}

}  // namespace

std::string last_lines(std::string_view output) {
  Strings lines;
  for (const std::string& line : split(output, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(head(trim(line), kExcerptLineBytes));
  }
  if (lines.size() > kExcerptLines) lines.erase(lines.begin(), lines.end() - kExcerptLines);
  return join(lines, " | ");
}

std::string error_lines(std::string_view output) {
  Strings lines = split(output, '\n');
  std::erase_if(lines, is_only_brackets);
  const auto after_message = std::find_if(lines.rbegin(), lines.rend(), is_error_message).base();
  if (after_message != lines.begin() &&
      lines.end() - after_message >= static_cast<ptrdiff_t>(kExcerptLines)) {
    return last_lines(join({after_message[-1], after_message[0], "…", lines.back()}, "\n"));
  }
  return last_lines(join(lines, "\n"));
}

}  // namespace box
