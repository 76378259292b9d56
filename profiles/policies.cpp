#include "profiles/policies.hpp"

#include "profiles/data.hpp"

namespace box::profiles {

Strings policy_names() {
  return strings_of(files_under("policies/"),
                    [](const auto& file) { return cut(file.first, '.').first; });
}

std::optional<std::string> policy_text(const std::string& name) {
  Files files = files_under("policies/");
  if (!files.contains(name + ".yaml")) return std::nullopt;
  return take_file(files, name + ".yaml");
}

}  // namespace box::profiles
