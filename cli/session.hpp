#pragma once

#include "cli/sandbox.hpp"

namespace box::cli {

// These connect our stdio to the sandbox, run the loop until it has ended, and return the exit
// status.

// As an MCP client and its server.
int run_mcp_session(Loop& loop, Sandbox& sandbox);
// The same for several, by their names. `patience` is for a slow server's list.
int run_serve_session(Loop& loop, const Words& names, std::vector<Plan> plans,
                      Milliseconds patience);
// As bytes, for a plain command.
int run_exec_session(Loop& loop, Sandbox& sandbox);

}  // namespace box::cli
