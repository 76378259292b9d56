#pragma once

#include "sandbox/runtime/sandbox.hpp"

namespace box::sandbox {

// These connect our stdio to the sandbox, run the loop until it has ended, and return the exit
// status.

// As an MCP client and its server.
int run_mcp_session(Loop& loop, Sandbox& sandbox);
struct ServeOptions {
  Milliseconds patience{};  // How long a list waits for a slow server.
  bool always_modern = false;
};

// The same for several, by their names.
int run_serve_session(Loop& loop, const Strings& names, std::vector<Plan> plans,
                      const ServeOptions& options);
// As bytes, for a plain command.
int run_exec_session(Loop& loop, Sandbox& sandbox);

}  // namespace box::sandbox
