#pragma once

#include "clients/files/client_entry.hpp"
#include "config/invocation.hpp"

namespace box::clients {

// Holds a client's entry, changed so that it starts the same server through `mcp-box run`.
struct BoxedEntry {
  ClientEntry entry;            // Its `env` has only the variables that must be added.
  config::Invocation run;       // `run` will be given this, as far as it is known here.
  size_t server_arg_count = 0;  // This many of the old arguments were the server's own.
  Strings notes;                // The user should be told these.
};

// `project` is the folder that relative paths start from, or empty if that is not known. Throws a
// UsageError that says why if the entry must be left alone.
BoxedEntry box_entry(const ClientEntry& entry, const Path& project);

// Returns true if the entry's command is mcp-box.
bool is_boxed(const ClientEntry& entry);

}  // namespace box::clients
