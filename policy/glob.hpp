#pragma once

#include <memory>
#include <string>
#include <string_view>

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

  bool matches(std::string_view name) const;
  const std::string& pattern() const { return pattern_; }

 private:
  std::string pattern_;
  size_t plain_size_;                           // Of what comes before any wildcard.
  std::shared_ptr<const re2::RE2> expression_;  // None for a plain name.
};

}  // namespace box::policy
