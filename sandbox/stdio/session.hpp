#pragma once

#include <vector>

#include "sandbox/runtime/sandbox.hpp"
#include "sandbox/runtime/server_group.hpp"

namespace box::sandbox {

// Each of these connects mcp-box's own stdio to what the user asked for, runs the loop until that
// has ended, and returns the exit status.

// This serves one sandbox to an MCP client.
int run_mcp_session(Loop& loop, Sandbox& sandbox);

using PlanForRoot = std::function<Plan(const Path& root)>;
// Does the same for a sandbox that lacks the client's project. If the client then names a root, a
// sandbox with that folder takes its place.
int run_project_session(Loop& loop, Sandbox& first, PlanForRoot plan_for);
// This serves several sandboxes as one MCP server. `names` are those that the client sees.
int run_serve_session(Loop& loop, const Strings& names, std::vector<Plan> plans,
                      const ServeOptions& options);
// This runs a plain command, and copies its bytes.
int run_exec_session(Loop& loop, Sandbox& sandbox);

// With no sandbox at all, answers the client's first requests with the reason. A client shows such
// an error, but hides stderr. Returns `status`, unless a signal ends the wait.
int turn_client_away(const std::string& reason, int status);

}  // namespace box::sandbox
