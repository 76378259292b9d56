#pragma once

#include "config/invocation.hpp"
#include "config/package_record.hpp"
#include "profiles/server.hpp"

namespace box::sandbox {

// This carries a lock's dependencies among a server's options. No user can type it.
inline constexpr config::Option kLockedDependencies{"dependencies", "JSON", ""};

// Returns the server that is named, with what its options put into its image. A default
// is left out if it can't apply to this kind of server. Throws a UsageError.
profiles::Server server_of(const config::Invocation& invocation);

// Returns the options of `mcp-box build` that make this server's image.
config::Options build_options_of(const config::Invocation& invocation);

// Returns nothing unless `mcp-box update` can choose this server's version.
std::optional<config::PackageRecord> package_record_of(const config::Invocation& invocation,
                                                       const profiles::Server& server);

// Returns the options that decide a package's dependencies, as a lock records them.
Strings resolution_options(const config::Invocation& invocation);

}  // namespace box::sandbox
