#pragma once

#include <vector>

#include "cli/plan.hpp"
#include "config/lock_file.hpp"

namespace box::cli {

inline constexpr config::Option kFileOption{.name = "file",
                                            .value = "FILE",
                                            .help = "take the server from this project file",
                                            .letter = 'f'};
inline constexpr config::Option kDefaultFileOption{
    .name = "file",
    .value = "FILE",
    .help = "the project file (default ./mcp-box.yaml)",
    .letter = 'f'};
inline constexpr config::Option kTrustOption{"trust", "",
                                             "let the project file reach past its own folder"};

// What `run` would be given for each named server of the project file, or for all. `given` goes on
// top of the file, and `base` under it. Without --trust, throws a UsageError that lists whatever
// reaches past the file's folder.
std::vector<Invocation> project_servers(const Invocation& given, const Words& names,
                                        const config::Options& base = {});

// The same for a command's one SERVER, which is a project's only if a file is named.
Invocation named_server(const Invocation& given);

// The lock of the project that the server is from, if it has one.
std::optional<config::Lock> lock_for(const Invocation& server);
// The server, with its package at the locked version.
Invocation at_locked_version(Invocation server, const std::optional<config::Lock>& lock);
// Its plan, which holds its image and tools to the lock.
Plan locked_plan(const Invocation& server, const std::optional<config::Lock>& lock);

}  // namespace box::cli
