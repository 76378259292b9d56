#pragma once

#include <string>

#include "profiles/package_source.hpp"

namespace box::profiles {

// Returns where npm would take the package from if it were started in `folder`.
//
// The registry is always the user's own. A project's .npmrc may be a stranger's, so it can only add
// safeguards or stop the install. Throws a UsageError if a file can't be read.
PackageSource npm_source(const std::string& package, const Environment& environment,
                         const Path& folder);

}  // namespace box::profiles
