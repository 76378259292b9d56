#pragma once

#include <string>

#include "launcher/placement.hpp"
#include "profiles/data.hpp"

// These make what a server is given outside the engine's command line, which any user can read.
namespace box::launcher {

// This is in /etc, unless the init has to write the file.
inline constexpr const char* kCertificatesFile = "mcp-box-ca.pem";

// Returns the entries of launcher/init/protocol.hpp. Throws a UsageError if there is nothing to
// run.
std::string init_entries(const Spec& spec, const Placement& placement);

// Returns the text of an --env-file. Throws a UsageError for a value that this format would change.
std::string variables_file(const Spec& spec, const Placement& placement);

// Returns our files for /etc, by name.
profiles::Files etc_files(const Spec& spec, const Placement& placement);

// Returns the host's file of the server's time zone, or an empty path if none is to be mounted.
Path zone_file(const Spec& spec);

}  // namespace box::launcher
