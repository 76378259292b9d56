#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/cursor.hpp"
#include "history/store.hpp"

namespace box::history {

// Says what an undo would do to the workspace as it is now.
struct UndoPlan {
  // Describes one path that is to get an earlier version.
  struct Restore {
    Version found;
    FileStamp stamp;  // The path is left alone if it has another stamp by then.
    Version wanted;
    // The version is not the one from before the calls, as when the user edited it between two.
    bool is_partial = false;
  };

  // Works out how to take these steps back. It changes no file. `max_file` is their run's limit.
  static UndoPlan of(Store& store, const std::vector<Step>& steps, uint64_t max_file);

  // Returns what the undo would change.
  Changes changes() const;

  std::map<std::string, Restore> restores;        // A folder comes before what it holds.
  std::map<std::string, std::string> left_alone;  // Each path has a reason.
};

}  // namespace box::history
