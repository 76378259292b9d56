#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "history/store.hpp"

namespace box::sandbox {

// Holds the changes that the user has chosen for `mcp-box diff` or `mcp-box undo`.
struct TrackedRun {
  struct Choice {
    // This is an id, a unique prefix, or a name. A name, and an empty text, mean the newest run
    // that changed something, in the working folder if there is one.
    std::string typed;
    Path workspace;  // If this is set, only its runs count.
    std::optional<uint64_t> call;
    bool takes_between = false;  // What changed while no call was open counts too.
    bool will_write = false;     // A guess among several workspaces is then refused.
  };

  // Throws a UsageError if there is no such run or call, and a Failure if its history can't be
  // read.
  static TrackedRun find(const Choice& choice);

  // Returns a sentence for each kind of path that the history leaves out.
  Strings describe_left_out() const;

  std::unique_ptr<history::Store> store;
  history::Run run;
  std::vector<history::Step> steps;
  Strings notes;  // The user should know these about the steps.
};

}  // namespace box::sandbox
