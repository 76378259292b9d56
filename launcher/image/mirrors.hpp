#pragma once

#include "base/os/files.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

// Returns the files that the install container gets in /host: the user's settings for npm or uv,
// credentials among them, and `ca.pem` with their certificates and those of `ca_cert`. Throws a
// Failure if the package can't be taken from the user's source.
profiles::Files host_files(const profiles::Server& server, const Path& ca_cert);

}  // namespace box::launcher
