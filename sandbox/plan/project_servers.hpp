#pragma once

#include <vector>

#include "config/invocation.hpp"

namespace box::sandbox {

// Returns what `run` would be given for each named server of the project file, or for all of them.
// `given` goes on top of the file, and `base` under it. Without --trust, it throws a UsageError
// that lists whatever needs trust.
std::vector<config::Invocation> project_servers(const config::Invocation& given,
                                                const Strings& names,
                                                const config::Options& base = {});

// Returns what `run` would be given for a command's one SERVER. That is a project's server only if
// a project file is named.
config::Invocation named_server(const config::Invocation& given);

}  // namespace box::sandbox
