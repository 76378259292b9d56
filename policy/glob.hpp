#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace re2 {
class RE2;
}

namespace box::policy {

// A pattern for a whole name: `*` is any run of characters, `?` any one, `[a-c]` and `[!a-c]` a
// set. Matching takes linear time.
class Glob {
 public:
  // Throws a UsageError for a malformed pattern, which would otherwise quietly match nothing.
  explicit Glob(std::string_view pattern);

  // The pattern for just this name.
  static std::string literal(std::string_view name);

  bool matches(std::string_view name) const;
  // Whether it has no wildcard, so that it matches only its own text.
  bool is_literal() const { return !expression_; }
  const std::string& pattern() const { return pattern_; }

 private:
  std::string pattern_;
  size_t plain_size_;                           // Of what comes before any wildcard.
  std::shared_ptr<const re2::RE2> expression_;  // None for a plain name.
};

// Splits at each comma that is not between [ and ], or { and }, and trims the parts.
Strings split_at_commas(std::string_view text);

const Glob* first_match(const std::vector<Glob>& globs, std::string_view name);
Strings patterns_of(const std::vector<Glob>& globs);

// For RE2, of a pattern for paths: there `*` and `?` stop at a slash, `**` does not, and `a/**`
// takes in `a` itself. Throws a UsageError.
std::string path_expression(std::string_view pattern);

}  // namespace box::policy
