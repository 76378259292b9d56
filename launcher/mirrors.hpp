#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "profiles/data.hpp"

namespace box::launcher {

// What an install needs from this machine: `npmrc` or `pip.conf` with only the mirror's settings,
// credentials among them, and `ca.pem` with their certificates and those of `ca_cert`.
profiles::Files host_files(const std::string& runtime, const Path& ca_cert);

}  // namespace box::launcher
