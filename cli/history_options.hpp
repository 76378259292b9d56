#pragma once

#include "cli/subcommand.hpp"
#include "sandbox/manage/tracked_run.hpp"

// `diff` and `undo` choose their changes with these.
namespace box::cli {

inline constexpr Option kCallOption{"call", "SEQ",
                                    "only this call; 'mcp-box logs' shows its number"};
inline constexpr Option kBetweenOption{
    "between", "", "also what changed while no call was writing, which may be your own edits"};
inline constexpr Option kHistoryWorkspace{.name = "workspace",
                                          .value = "DIR",
                                          .help = "choose among this workspace's runs",
                                          .letter = 'w'};

// Finds the run, and tells the user which it is. Throws an Error.
sandbox::TrackedRun find_tracked_run(const Invocation& given, bool will_write);

}  // namespace box::cli
