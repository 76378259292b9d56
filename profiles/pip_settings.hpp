#pragma once

#include <map>
#include <string>

#include "profiles/environment.hpp"

namespace box::profiles {

// Maps the options of `pip install` to their values. The lines of a value are joined with spaces.
using PipSettings = std::map<std::string, std::string>;

// Reads the system's and the user's pip.conf, and the PIP_ variables. Throws a UsageError if a file
// can't be read.
PipSettings read_pip_settings(const Environment& environment);

}  // namespace box::profiles
