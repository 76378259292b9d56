#pragma once

#include "profiles/environment.hpp"
#include "profiles/package.hpp"

// npx and uvx run a copy of a package that is already installed, without asking any registry. That
// copy may be private. These functions return its path, or an empty path if there is none.
namespace box::profiles {

// This looks in the project that `folder` belongs to.
Path copy_in_project(const Package& package, const Path& folder);

// This looks among npm's global packages and uv's tools.
Path copy_of_user(const Package& package, const Environment& environment);

}  // namespace box::profiles
