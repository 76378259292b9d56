#include "base/text/excerpt.hpp"

#include <algorithm>
#include <vector>

#include "base/text/text.hpp"

namespace box {
namespace {

constexpr size_t kExcerptLines = 4;
constexpr size_t kExcerptLineBytes = 400;

// Leaves out the lines that only close a bracket.
std::vector<std::string_view> lines_with_words(std::string_view output) {
  std::vector<std::string_view> lines;
  while (!output.empty()) {
    const auto [line, rest] = cut(output, '\n');
    if (line.find_first_not_of(" \t\r[]{}(),;^~") != std::string_view::npos) lines.push_back(line);
    output = rest;
  }
  return lines;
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
  const std::vector<std::string_view> lines = lines_with_words(output);
  const auto after_message = std::find_if(lines.rbegin(), lines.rend(), is_error_message).base();
  Strings chosen;
  if (after_message != lines.begin() &&
      lines.end() - after_message >= static_cast<ptrdiff_t>(kExcerptLines)) {
    chosen.assign(after_message - 1, after_message + 1);
    chosen.emplace_back("…");
    chosen.emplace_back(lines.back());
  } else {
    chosen.assign(lines.begin(), lines.end());
  }
  return last_lines(join(chosen, "\n"));
}

}  // namespace box
