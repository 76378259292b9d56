#include "policy/glob.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text/text.hpp"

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

constexpr std::string_view kStray = "]{}()|\"'$\\";

std::string to_expression(std::string_view pattern, bool for_paths) {
  std::string expression;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (for_paths && (rest == "/**" || rest.starts_with("**/"))) {
      expression += rest == "/**" ? "(?:/.*)?" : "(?:.*/)?";
      rest.remove_prefix(3);
    } else if (rest.starts_with("**")) {
      expression += ".*";
      rest.remove_prefix(2);
    } else if (rest.front() == '*' || rest.front() == '?') {
      expression.append(for_paths ? "[^/]" : ".").append(rest.front() == '*' ? "*" : "");
      rest.remove_prefix(1);
    } else if (rest.front() == '[') {
      if (!contains(rest, "]")) refuse(pattern, "has a '[' with no ']'");
      const auto [set, after] = cut(rest.substr(1), ']');
      if (set.empty() || set == "!" || set == "^") refuse(pattern, "has an empty set");
      expression += set_expression(set);
      rest = after;
    } else if (contains(for_paths ? "{}" : kStray, rest.substr(0, 1))) {
      refuse(pattern, fmt::format("has a stray {}", rest.front()));
    } else {
      expression += take_literal(rest);
    }
  }
  return expression;
}

// `[wipe]` or `[a,b]` as a whole pattern was meant as a list. `[a-c]` and `[!a-c]` are sets.
bool is_bracketed_list(std::string_view pattern) {
  return pattern.starts_with('[') && pattern.find(']') == pattern.size() - 1 &&
         pattern.size() > 3 && !contains("!^", pattern.substr(1, 1)) &&
         (pattern.size() > 5 || contains(pattern, ","));
}

}  // namespace

Glob::Glob(std::string_view pattern)
    : pattern_(pattern), plain_size_(pattern.find_first_of("*?[")) {
  if (pattern.empty()) refuse(pattern, "is empty");
  if (is_bracketed_list(pattern))
    refuse(pattern, "matches only a name of one letter, so leave out the brackets");
  if (split_at_commas(pattern).size() > 1) {
    throw UsageError(fmt::format(
        "the pattern '{}' has a comma; write a list as [a, b], or [,] for a comma in a name",
        pattern));
  }
  const std::string expression = to_expression(pattern, false);
  if (plain_size_ == std::string_view::npos) return;
  re2::RE2::Options options;
  options.set_dot_nl(true);
  options.set_log_errors(false);
  expression_ = std::make_shared<re2::RE2>(expression, options);
  if (!expression_->ok()) refuse(pattern, "has a range that runs backwards, or is too long");
}

std::string Glob::literal(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    const bool special = contains("*?[,", {&c, 1}) || contains(kStray, {&c, 1});
    pattern += c == ']' ? "?" : special ? fmt::format("[{}]", c) : std::string(1, c);
  }
  return pattern;
}

Strings split_at_commas(std::string_view text) {
  Strings parts;
  size_t start = 0;
  char closer = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (closer != 0) {
      if (text[at] == closer) closer = 0;
    } else if (text[at] == '[' || text[at] == '{') {
      closer = text[at] == '[' ? ']' : '}';
    } else if (text[at] == ',') {
      parts.emplace_back(trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  parts.emplace_back(trim(text.substr(start)));
  return parts;
}

const Glob* first_match(const std::vector<Glob>& globs, std::string_view name) {
  for (const Glob& glob : globs) {
    if (glob.matches(name)) return &glob;
  }
  return nullptr;
}

std::string path_expression(std::string_view pattern) {
  return to_expression(pattern, true);
}

bool Glob::matches(std::string_view name) const {
  if (name.substr(0, plain_size_) != std::string_view(pattern_).substr(0, plain_size_))
    return false;
  return !expression_ || re2::RE2::FullMatch({name.data(), name.size()}, *expression_);
}

}  // namespace box::policy
