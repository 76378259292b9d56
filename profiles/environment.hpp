#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/os/files.hpp"

namespace box::profiles {

// Holds the variables that a package manager would run with. If a name is there twice, the last one
// counts.
struct Environment {
  using Variable = std::pair<std::string, std::string>;

  static Environment of_this_process();

  // Returns a copy in which the variables of `other` win.
  Environment overlaid_with(const Environment& other) const;

  // Returns an empty string for a variable that is not set.
  std::string get(std::string_view name) const;
  Path home() const;
  // These return the XDG folders for the user's and for the system's settings.
  Path config_home() const;
  std::vector<Path> config_dirs() const;
  // Returns the absolute form of a path that may start with "~/".
  Path expand_path(std::string_view path) const;

  std::vector<Variable> variables;
};

// Returns true for the variables that hold the settings of npm, pip and uv.
bool is_package_manager_variable(const std::string& name);

// Returns an empty path if the folder has been removed.
Path working_folder();

}  // namespace box::profiles
