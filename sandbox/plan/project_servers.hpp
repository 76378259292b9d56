#pragma once

#include <vector>

#include "config/invocation.hpp"

namespace box::sandbox {

using config::Invocation;

inline constexpr config::Option kFileOption{.name = "file",
                                            .value = "FILE",
                                            .help = "take the server from this project file",
                                            .letter = 'f'};
inline constexpr config::Option kDefaultFileOption{
    .name = "file",
    .value = "FILE",
    .help = "the project file (default ./mcp-box.yaml)",
    .letter = 'f'};
inline constexpr config::Option kTrustOption{
    "trust", "", "let the project file reach past its folder and loosen defaults"};

// What `run` would be given for each named server of the project file, or for all. `given` goes on
// top of the file, and `base` under it. Without --trust, throws a UsageError that lists whatever
// reaches past the file's folder.
std::vector<Invocation> project_servers(const Invocation& given, const Strings& names,
                                        const config::Options& base = {});

// The same for a command's one SERVER, which is a project's only if a file is named.
Invocation named_server(const Invocation& given);

}  // namespace box::sandbox
