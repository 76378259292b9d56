#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profiles/environment.hpp"

namespace box::profiles {

// Maps the names of npm's settings to their values. The items of a list are joined with commas.
using NpmSettings = std::map<std::string, std::string>;

// Reads an .npmrc as npm does. A ${NAME} that is not set stays as it is written.
NpmSettings parse_npmrc(std::string_view text, const Environment& environment);

// Holds the user's own npm settings. A project's .npmrc ranks between the files and the variables.
struct NpmConfig {
  // Throws a UsageError if a file can't be read.
  static NpmConfig read(const Environment& environment);

  // Returns the settings that npm would use with this project's .npmrc.
  NpmSettings merged(const NpmSettings& project = {}) const;

  NpmSettings from_files;
  NpmSettings from_variables;
  Path user_file;
  Path prefix;  // Global packages go here. This is empty if there is no Node.
};

// Returns the folder of the package that npm would work on if started in `folder`, and then any
// workspace roots above it.
std::vector<Path> npm_project_folders(const Path& folder);

}  // namespace box::profiles
