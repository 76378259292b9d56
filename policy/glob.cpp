#include "policy/glob.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace box::policy {
namespace {

[[noreturn]] void refuse(std::string_view pattern, std::string_view problem) {
  throw UsageError(fmt::format("the pattern '{}' {}; a pattern is a name with *, ? or [a-z] in it",
                               pattern, problem));
}

std::string take_literal(std::string_view& text) {
  return fmt::format("\\x{{{:x}}}", static_cast<uint32_t>(take_character(text)));
}

std::string set_expression(std::string_view set) {
  std::string expression = "[";
  if (set.starts_with('!') || set.starts_with('^')) {
    expression += '^';
    set.remove_prefix(1);
  }
  while (!set.empty()) {
    expression += take_literal(set);
    if (set.size() > 1 && set.front() == '-') {
      expression += '-';
      set.remove_prefix(1);
    }
  }
  return expression + "]";
}

std::string to_expression(std::string_view pattern) {
  std::string expression;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (rest.front() == '*' || rest.front() == '?') {
      expression += rest.front() == '*' ? ".*" : ".";
      rest.remove_prefix(1);
    } else if (rest.front() == '[') {
      if (!contains(rest, "]")) refuse(pattern, "has a '[' with no ']'");
      const auto [set, after] = cut(rest.substr(1), ']');
      if (set.empty() || set == "!" || set == "^") refuse(pattern, "has an empty set");
      expression += set_expression(set);
      rest = after;
    } else if (contains("]{}()|\"'$\\", rest.substr(0, 1))) {
      refuse(pattern, fmt::format("has a stray {}", rest.front()));
    } else {
      expression += take_literal(rest);
    }
  }
  return expression;
}

}  // namespace

Glob::Glob(std::string_view pattern)
    : pattern_(pattern), plain_size_(pattern.find_first_of("*?[")) {
  if (pattern.empty()) refuse(pattern, "is empty");
  const std::string expression = to_expression(pattern);
  if (plain_size_ == std::string_view::npos) return;
  re2::RE2::Options options;
  options.set_dot_nl(true);
  options.set_log_errors(false);
  expression_ = std::make_shared<re2::RE2>(expression, options);
  if (!expression_->ok()) refuse(pattern, "has a range that runs backwards, or is too long");
}

bool Glob::matches(std::string_view name) const {
  if (name.substr(0, plain_size_) != std::string_view(pattern_).substr(0, plain_size_))
    return false;
  return !expression_ || re2::RE2::FullMatch({name.data(), name.size()}, *expression_);
}

}  // namespace box::policy
