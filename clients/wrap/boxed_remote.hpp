#pragma once

#include "clients/wrap/boxed_entry.hpp"

namespace box::clients {

// Returns true if the entry's command is the package mcp-remote.
bool runs_mcp_remote(const ClientEntry& entry, const WrapContext& context);

// Returns the entry as `mcp-box run URL`. It must have a URL, or run mcp-remote. Throws a
// UsageError that says why if it can't be had that way.
BoxedEntry box_remote_entry(const ClientEntry& entry, const WrapContext& context);

}  // namespace box::clients
