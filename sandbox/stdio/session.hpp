#pragma once

#include <vector>

#include "sandbox/runtime/sandbox.hpp"
#include "sandbox/runtime/server_group.hpp"

namespace box::sandbox {

// Each of these connects mcp-box's own stdio to what the user asked for, runs the loop until that
// has ended, and returns the exit status.

// This serves one sandbox to an MCP client.
int run_mcp_session(Loop& loop, Sandbox& sandbox);
// This serves several sandboxes as one MCP server. `names` are those that the client sees.
int run_serve_session(Loop& loop, const Strings& names, std::vector<Plan> plans,
                      const ServeOptions& options);
// This runs a plain command, and copies its bytes.
int run_exec_session(Loop& loop, Sandbox& sandbox);

// With no sandbox at all, answers the client's first requests with the reason. A client shows such
// an error, but hides stderr. Returns `status`, unless a signal ends the wait.
int turn_client_away(const std::string& reason, int status);

}  // namespace box::sandbox
