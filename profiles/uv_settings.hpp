#pragma once

#include <string>

#include "base/text/text.hpp"
#include "profiles/environment.hpp"

namespace box::profiles {

// Holds the settings of `uvx` that decide what it installs. They come from its variables and from
// the user's and the system's uv.toml, and never from a project's uv.toml or pyproject.toml.
struct UvSettings {
  // Throws a UsageError if a file can't be read, or has an index that a build could not use.
  static UvSettings read(const Environment& environment);

  Strings indexes;  // uv asks these in order, and then the default one.
  std::string default_index;
  bool default_is_from_variable = false;
  Strings find_links;
  Strings insecure_hosts;
  Strings constraint_files;
  std::string exclude_newer;
  bool no_index = false;
  bool no_build = false;
  bool best_match = false;  // The highest version wins, whichever index has it.
};

// Splits a list at any white space, as pip and uv do.
Strings split_at_spaces(std::string_view list);

// Returns true for the spellings of "yes" that pip and uv take.
bool is_switched_on(std::string_view value);

}  // namespace box::profiles
