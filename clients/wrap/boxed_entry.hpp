#pragma once

#include <functional>

#include "clients/files/client_entry.hpp"
#include "clients/wrap/entry_start.hpp"

namespace box::clients {

// Holds what all the entries of one client file are boxed under.
struct WrapContext {
  Path file;
  Strings policies;  // Each entry gets these, which are names or absolute paths.
  // Returns false if the containers of this engine don't run on this machine's kernel.
  std::function<bool(const std::string& engine)> is_engine_local = [](const std::string&) {
    return true;
  };
  bool takes_remote = false;  // Entries with a URL, and those of mcp-remote, get the connector.
};

// Holds a client's entry, changed so that it starts the same server through `mcp-box run`.
struct BoxedEntry {
  ClientEntry entry;  // Its `env` has only the variables that must be added.
  EntryStart start;
  // This many of the old arguments were the server's own. It has no value if they were all in one.
  std::optional<size_t> server_arg_count;
  std::vector<Path> missing_folders;  // These must be made before it starts.
  Strings reach;                      // Each item names files or hosts that the server can reach.
  Strings implied_bindings;           // `run` keeps these secrets outside with no --secret-for.
  Strings notes;                      // The user may have to act on these.
};

// Throws a UsageError that says why if the entry must be left alone.
BoxedEntry box_entry(const ClientEntry& entry, const WrapContext& context);

// Returns true if the entry's command is mcp-box.
bool is_boxed(const ClientEntry& entry);

}  // namespace box::clients
