#pragma once

#include <optional>
#include <string>

#include "audit/store.hpp"

namespace box::audit {

// Holds the logs that the user named.
struct LogChoice {
  struct Wanted {
    // Each is a file's path, or anything that Store::resolve() takes. With none, every log is
    // meant.
    Strings typed;
    bool all_runs = false;  // A name stands for all of its runs, and not only the newest.
    Path folder;            // If this is set, only runs whose workspace or project is in it count.
  };

  // Throws a UsageError if something that was typed names no log.
  static LogChoice of(const Store& store, const Wanted& wanted);

  // A name takes in its later runs, but an id or a file does not.
  bool takes_later_runs() const { return wanted.typed.empty() || !names.empty(); }
  // Says whether a run that started later belongs to the choice. Returns nothing if its log has not
  // begun yet.
  std::optional<bool> takes_in(const std::string& id) const;

  Store store;
  Wanted wanted;
  Strings paths;
  Strings names;  // These were typed as names.
};

}  // namespace box::audit
