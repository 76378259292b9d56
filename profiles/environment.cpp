#include "profiles/environment.hpp"

#include <unistd.h>

#include "base/os/paths.hpp"
#include "base/text/text.hpp"

namespace box::profiles {

Environment Environment::of_this_process() {
  Environment own;
  for (const std::string& entry : whole_environment()) {
    const auto [name, value] = cut(entry, '=');
    own.variables.emplace_back(name, value);
  }
  return own;
}

Environment Environment::overlaid_with(const Environment& other) const {
  Environment both = *this;
  both.variables.insert(both.variables.end(), other.variables.begin(), other.variables.end());
  return both;
}

std::string Environment::get(std::string_view name) const {
  for (auto variable = variables.rbegin(); variable != variables.rend(); ++variable) {
    if (variable->first == name) return variable->second;
  }
  return "";
}

Path Environment::home() const {
  const Path named = get("HOME");
  return named.is_absolute() ? named : home_folder();
}

Path Environment::config_home() const {
  const Path named = get("XDG_CONFIG_HOME");
  return named.is_absolute() ? named : home() / ".config";
}

std::vector<Path> Environment::config_dirs() const {
  std::vector<Path> folders;
  for (const std::string& folder : split(get("XDG_CONFIG_DIRS"), ':')) {
    if (folder.starts_with('/')) folders.emplace_back(folder);
  }
  if (folders.empty()) folders.emplace_back("/etc/xdg");
  return folders;
}

Path Environment::expand_path(std::string_view path) const {
  return path.starts_with("~/") ? home() / path.substr(2) : std::filesystem::absolute(path);
}

bool is_package_manager_variable(const std::string& name) {
  return lower(name).starts_with("npm_config_") || name.starts_with("PIP_") ||
         name.starts_with("UV_");
}

Path working_folder() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

}  // namespace box::profiles
