#include "policy/pattern_budget.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

constexpr size_t kMaxPatternMemory = size_t{16} << 20;

// These estimate what RE2 takes, in bytes.
constexpr size_t kExpressionBytes = 1500;
constexpr size_t kInstructionBytes = 16;
constexpr size_t kCharacterBytes = 100;
constexpr size_t kUnicodeClassBytes = 8000;

}  // namespace

void PatternBudget::add_name_pattern(std::string_view pattern) {
  if (pattern.find_first_of("*?[") == std::string_view::npos) {
    spend(kCharacterBytes + pattern.size());
  } else {
    add_path_pattern(pattern);
  }
}

void PatternBudget::add_path_pattern(std::string_view pattern) {
  spend(kExpressionBytes + kCharacterBytes * pattern.size());
}

void PatternBudget::add_regular_expression(std::string_view expression) {
  // RE2 has a limit of its own on compiling, but none on parsing, so that is paid for first.
  add_path_pattern(expression);
  for (size_t at = 0; (at = expression.find('\\', at)) != std::string_view::npos; at += 2) {
    if (const std::string_view letter = expression.substr(at + 1, 1);
        letter == "p" || letter == "P")
      spend(kUnicodeClassBytes);
  }
  const re2::RE2 compiled({expression.data(), expression.size()}, re2::RE2::Quiet);
  spend(kInstructionBytes * std::max(compiled.ProgramSize(), 0));
}

void PatternBudget::spend(size_t bytes) {
  spent_ += bytes;
  if (spent_ <= kMaxPatternMemory) return;
  throw UsageError(fmt::format(
      "the patterns would take more than the limit of {} of memory; use fewer or simpler ones",
      format_size(kMaxPatternMemory)));
}

}  // namespace box::policy
