#pragma once

#include "base/os/files.hpp"

namespace box::launcher {

// The certificates in a PEM file. Throws a UsageError if there are none.
std::string read_certificates(const Path& file);

// The box's own roots are replaced by the variables that name this, so the host's come along.
std::string trusted_certificates(const Path& extra);

}  // namespace box::launcher
