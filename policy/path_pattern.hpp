#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/text.hpp"

namespace box::policy {

// Matches the paths within a folder, name by name, as a shell would: `*`, `?` and `[a-c]` stay
// within one name, and `**` stands for any number of names. Names need not be UTF-8.
class PathPattern {
 public:
  explicit PathPattern(std::string_view text);

  // Brackets alone make no pattern, as many projects have them in their files' names.
  static bool has_wildcard(std::string_view text) {
    return text.find_first_of("*?") != std::string_view::npos;
  }

  // The paths are relative, and have no "." or ".." in them.
  bool matches(std::string_view path) const;
  bool may_match_below(std::string_view folder) const;
  // Returns patterns that start at this folder, and together match what this one does in it.
  Strings within(std::string_view folder) const;
  // Returns true if the pattern spells out this name.
  bool mentions(std::string_view name) const { return has(names_, name); }
  // Returns true if the pattern starts with `**`, and so holds wherever it starts.
  bool floats() const { return !names_.empty() && names_[0] == "**"; }
  std::string str() const { return join(names_, "/"); }

 private:
  // Says for each count of the pattern's first names whether they match the whole path.
  std::vector<bool> matched_lengths(std::string_view path) const;

  Strings names_;
};

}  // namespace box::policy
