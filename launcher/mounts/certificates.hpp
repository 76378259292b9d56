#pragma once

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::launcher {

// Returns the certificates in a PEM file, and nothing else of it. Throws a UsageError if there are
// none.
std::string read_certificates(const Path& file);

// Returns the PEM certificates that this machine trusts.
std::string machine_roots();

// Returns the variables that tell a box's programs which certificates to trust.
const Strings& certificate_variables();

// Returns the certificates in `extra` and the host's roots. The box needs both, because this bundle
// replaces its own roots.
std::string trusted_certificates(const Path& extra);

}  // namespace box::launcher
