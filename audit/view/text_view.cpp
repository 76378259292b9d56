#include "audit/view/text_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text/terminal.hpp"
#include "base/text/time.hpp"

namespace box::audit {
namespace {

constexpr size_t kMaxNameWidth = 40;
constexpr size_t kOutcomeWidth = 9;
constexpr size_t kUnfittedDetailWidth = 56;
constexpr size_t kMinDetailWidth = 12;
constexpr size_t kDateWidth = 11;
constexpr size_t kTimeWidth = 8;
constexpr size_t kWideTerminal = 120;
// These are the terminal's codes for each Row::Tone: none, faint, yellow, and bold red.
constexpr std::array kColours{"", "2", "33", "1;31"};

std::string cell(std::string_view text, size_t width) {
  return pad(shorten(printable(text), width), width) + "  ";
}

void widen(size_t& width, std::string_view text) {
  if (text.size() > width) width = std::clamp(display_width(printable(text)), width, kMaxNameWidth);
}

}  // namespace

std::string TextView::render(const std::vector<Row>& rows) {
  for (const Row& row : rows) {
    widen(sandbox_width_, row.sandbox);
    widen(what_width_, row.nested ? " └ " + row.what : row.what);
    widen(remark_width_, row.remark);
  }
  // On a narrow terminal the names give way, so that the outcome still shows.
  const size_t fixed = kTimeWidth + kOutcomeWidth + kMinDetailWidth + 10;
  while (columns_ != 0 && fixed + sandbox_width_ + what_width_ + remark_width_ > columns_) {
    size_t* widest = std::max({&sandbox_width_, &what_width_, &remark_width_},
                              [](const size_t* a, const size_t* b) { return *a < *b; });
    if (*widest <= kMinDetailWidth) break;
    --*widest;
  }
  std::string text;
  for (const Row& row : rows) {
    text += render(row);
    for (const std::string& line : row.more) text += "    " + printable(line) + "\n";
  }
  return text;
}

std::string TextView::render(const Row& row) const {
  const auto parsed = parse_timestamp(row.time);
  std::string time = parsed ? format_local_time(*parsed) : pad("", kDateWidth + kTimeWidth);
  if (columns_ != 0 && columns_ < kWideTerminal) time.erase(0, kDateWidth);
  std::string line = time + "  " + cell(row.sandbox, sandbox_width_) +
                     cell(row.nested ? " └ " + row.what : row.what, what_width_);
  const size_t taken = display_width(line) + kOutcomeWidth + remark_width_ + 4;
  const size_t detail_width =
      columns_ == 0 ? kUnfittedDetailWidth : std::max(columns_, taken + kMinDetailWidth) - taken;
  line += cell(row.detail, detail_width) + cell(row.outcome, kOutcomeWidth) +
          cell(row.remark, remark_width_);
  line.erase(line.find_last_not_of(' ') + 1);
  if (columns_ != 0) line = shorten(line, columns_);
  if (!colour_ || row.tone == Row::Tone::plain) return line + "\n";
  return fmt::format("\x1b[{}m{}\x1b[0m\n", kColours[static_cast<size_t>(row.tone)], line);
}

}  // namespace box::audit
