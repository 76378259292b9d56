#include "profiles/policies.hpp"

#include "profiles/data.hpp"

namespace box::profiles {

Strings policy_names() {
  Strings names;
  for (const auto& file : files_under("policies/")) names.emplace_back(cut(file.first, '.').first);
  return names;
}

std::optional<std::string> policy_text(const std::string& name) {
  Files files = files_under("policies/");
  if (!files.contains(name + ".yaml")) return std::nullopt;
  return take(files, name + ".yaml");
}

}  // namespace box::profiles
