#pragma once

#include "clients/files/client_entry.hpp"
#include "clients/wrap/client_variables.hpp"

namespace box::clients {

// Holds what an entry starts, without any `env`, `cmd /c` or `sh -c` that comes before it.
struct PlainEntry {
  // Throws a UsageError if a shell's line does more than set variables, change the folder and
  // start one program.
  static PlainEntry of(const ClientEntry& entry, const ClientVariables& variables);

  Strings words;
  Variables env;              // This has the entry's own variables, and those that a prefix sets.
  Strings names_in_env_file;  // The client takes these variables of `env` from a file.
  std::string folder;         // This is the working folder that the entry names, as it was written.
  bool changes_folder = false;  // A shell goes to `folder`. The client does not start there.
  bool was_one_line = false;    // The words were not items of the entry's `args`.
};

}  // namespace box::clients
