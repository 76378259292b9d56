#pragma once

#include "cli/sandbox.hpp"

namespace box::cli {

// These connect our stdio to the sandbox, run the loop until it has ended, and return the exit
// status.

// As an MCP client and its server.
int run_mcp_session(Loop& loop, Sandbox& sandbox);
// As bytes, for a plain command.
int run_exec_session(Loop& loop, Sandbox& sandbox);

}  // namespace box::cli
