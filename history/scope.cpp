#include "history/scope.hpp"

#include <algorithm>

#include "history/change.hpp"

namespace box::history {
namespace {

// Each new path is tested against each rule. Rules past these limits ignore nothing.
constexpr size_t kMostIgnoreRules = 10'000;
constexpr size_t kLongestIgnoreRule = 1024;

}  // namespace

void Scope::hide(const Hidden& more) {
  hidden_paths_.insert(more.paths.begin(), more.paths.end());
  for (const std::string& pattern : more.patterns) hidden_patterns_.emplace_back(pattern);
}

void Scope::add(const IgnoreFile& file) {
  for (std::string line : split(without_byte_order_mark(file.text), '\n')) {
    if (line.ends_with('\r')) line.pop_back();
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.pop_back();
    if (line.empty() || line.starts_with('#') || line.size() > kLongestIgnoreRule) continue;
    if (++rule_count_ > kMostIgnoreRules) return;
    const bool negates = line.starts_with('!');
    const bool only_folders = line.ends_with('/');
    if (only_folders) line.pop_back();
    if (negates) line.erase(0, 1);
    // A name with no slash matches at any depth, and `a/**` does not match `a` itself.
    if (!contains(line, "/") && !line.empty()) line.insert(0, "**/");
    if (line.ends_with("/**")) line += "/*";
    rules_[file.folder].push_back(
        {policy::PathPattern(line), negates, only_folders, file.is_by_call});
  }
}

bool Scope::hides(const std::string& path) const {
  return hidden_paths_.contains(path) ||
         std::ranges::any_of(hidden_patterns_,
                             [&](const auto& pattern) { return pattern.matches(path); });
}

// The nearest file decides, and in it the last rule that matches.
Ignored Scope::ignores(const std::string& path, bool is_folder) const {
  for (std::string folder = path; !rules_.empty() && folder != ".";) {
    folder = folder_of(folder);
    const auto found = rules_.find(folder);
    if (found == rules_.end()) continue;
    const auto rest = std::string_view(path).substr(folder == "." ? 0 : folder.size() + 1);
    for (auto rule = found->second.rbegin(); rule != found->second.rend(); ++rule) {
      if ((rule->only_folders && !is_folder) || !rule->pattern.matches(rest)) continue;
      return rule->negates ? Ignored::no : rule->is_by_call ? Ignored::by_call : Ignored::by_user;
    }
  }
  return Ignored::no;
}

}  // namespace box::history
