#pragma once

#include "clients/files/client_file.hpp"
#include "config/invocation.hpp"

namespace box::clients {

using config::Invocation;

// A client's entry, put in a box.
struct Boxed {
  ClientEntry entry;  // Its `env` has only what must be added.
  Invocation run;
  size_t own_count = 0;  // How many of the old arguments were the server's own.
  Strings notes;
};

using ParseRun = std::function<Invocation(Strings)>;

// `project` is where relative paths start, if that is known. Throws a UsageError that says why the
// entry must be left alone.
Boxed box_entry(const ClientEntry& entry, const Path& project, const ParseRun& parse_run);

bool is_boxed(const ClientEntry& entry);
bool looks_secret(const std::string& name, const std::string& value);

}  // namespace box::clients
