#pragma once

#include "clients/files/client_entry.hpp"
#include "config/invocation.hpp"
#include "launcher/backend.hpp"

namespace box::clients {

// Returns the entry that starts mcp-box with these arguments. A client passes few variables on, so
// its `env` has those that locate our state and the engine, and any of `variables` that are set.
ClientEntry own_entry(const std::string& name, const Strings& arguments, const Strings& server_args,
                      Strings variables = {});
// Returns the entry that `mcp-box config` prints: `run` for one server, or `serve` for a whole
// project file. A SERVER with no workspace gets one of its own. Its `forwarded` names the variables
// that the client must pass on. Throws a UsageError if the entry could not start an MCP server.
ClientEntry entry_for(config::Invocation given,
                      const launcher::BackendFactory& backends = launcher::backend_for);

// Returns "" if a new entry can have --track, or else a note that says why not. The workspace may
// be empty, or missing so far.
std::string why_not_tracked(const Path& workspace);

}  // namespace box::clients
