#pragma once

#include <string>

#include "audit/store.hpp"

namespace box::audit {

// Holds the logs that the user named.
struct LogChoice {
  // `typed` is a file's path, anything that Store::resolve() takes, or empty for every log. Throws
  // a UsageError if it names none.
  static LogChoice of(const Store& store, const std::string& typed);

  // Returns true if a run with this id, started later, belongs to the choice. A name takes in its
  // later runs, but an id or a file does not.
  bool takes_in(std::string_view id) const { return typed.empty() || typed == name_in_id(id); }

  Store store;
  std::string typed;
  Strings paths;
};

}  // namespace box::audit
