#pragma once

#include <string>
#include <string_view>

#include "profiles/package_source.hpp"

namespace box::profiles {

// Combines the settings of uv and pip, since a uvx:// server stands for both `uvx` and `pipx run`.
// Throws a UsageError if a file can't be read.
PackageSource python_source(const std::string& package, const Environment& environment);

// Returns the one spelling that indexes use for a package's name.
std::string normalized_python_name(std::string_view name);

}  // namespace box::profiles
