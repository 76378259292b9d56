#include "policy/path_pattern.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace box::policy {
namespace {

// A name such as [id] also stands for itself.
bool name_matches(const std::string& pattern, const std::string& name) {
  return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace

PathPattern::PathPattern(std::string_view text) : names_(split(text, '/')) {
  std::erase(names_, "");
}

bool PathPattern::matches(std::string_view path) const {
  // Most paths fail on their last name.
  return !names_.empty() &&
         name_matches(names_.back(), std::string(path.substr(path.rfind('/') + 1))) &&
         matched_lengths(path).back();
}

bool PathPattern::may_match_below(std::string_view folder) const {
  const std::vector<bool> matched = matched_lengths(folder);
  return std::count(matched.begin(), matched.end() - 1, true) > 0;
}

Strings PathPattern::within(std::string_view folder) const {
  const std::vector<bool> matched = matched_lengths(folder);
  Strings rests;
  for (size_t at = 0; at < names_.size(); ++at) {
    // A rest that starts with `**` covers the next one.
    if (matched[at] && (at == 0 || !matched[at - 1] || names_[at - 1] != "**"))
      rests.push_back(join({names_.begin() + static_cast<ptrdiff_t>(at), names_.end()}, "/"));
  }
  return rests;
}

std::vector<bool> PathPattern::matched_lengths(std::string_view path) const {
  const auto skip_double_stars = [&](std::vector<bool>& matched) {
    for (size_t at = 0; at < names_.size(); ++at) {
      if (matched[at] && names_[at] == "**") matched[at + 1] = true;
    }
  };
  std::vector<bool> matched(names_.size() + 1);
  matched[0] = true;
  skip_double_stars(matched);
  for (const std::string& name : split(path, '/')) {
    std::vector<bool> next(matched.size());
    for (size_t at = 0; at < names_.size(); ++at) {
      if (matched[at] && name_matches(names_[at], name))
        next[names_[at] == "**" ? at : at + 1] = true;
    }
    skip_double_stars(next);
    matched = std::move(next);
  }
  return matched;
}

}  // namespace box::policy
