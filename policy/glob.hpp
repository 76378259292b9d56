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

// Matches whole names against a pattern, in linear time. `*` is any run of characters, `?` is any
// one, and `[a-c]` and `[!a-c]` are sets.
class Glob {
 public:
  // Throws a UsageError for a malformed pattern, which would otherwise quietly match nothing.
  explicit Glob(std::string_view pattern);

  // Returns a pattern that matches this name, with its special characters escaped.
  static std::string literal(std::string_view name);

  bool matches(std::string_view name) const;
  // Returns true if the pattern has no wildcard, so that it matches only its own text.
  bool is_literal() const { return !expression_; }
  const std::string& pattern() const { return pattern_; }

 private:
  std::string pattern_;
  size_t plain_size_;                           // The first wildcard is at this offset.
  std::shared_ptr<const re2::RE2> expression_;  // This is null for a plain name.
};

// Splits at each comma that is not between [ and ], or { and }, and trims the parts.
Strings split_at_commas(std::string_view text);

// Returns null if none matches.
const Glob* first_match(const std::vector<Glob>& globs, std::string_view name);

// Translates a pattern for paths into an RE2 expression, or throws a UsageError. In such a pattern
// `*` and `?` stop at a slash, `**` does not, and `a/**` also matches `a` itself.
std::string path_expression(std::string_view pattern);

}  // namespace box::policy
