#pragma once

#include <string>

#include "profiles/package_source.hpp"

namespace box::profiles {

// Combines the settings of uv and pip, since a uvx:// server stands for both `uvx` and `pipx run`.
// Throws a UsageError if a file can't be read.
PackageSource python_source(const std::string& package, const Environment& environment);

}  // namespace box::profiles
