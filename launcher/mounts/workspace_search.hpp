#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/loop/loop.hpp"
#include "launcher/mounts/pattern_search.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Holds what a search of a workspace found.
struct FoundPaths {
  std::vector<Path> paths;  // They lie in the searched folder, and some may not exist.
  Strings warnings;         // These name what a limit left unprotected.
};

// Finds what the host would obey in a folder, beyond the names at its top: nested repositories,
// whatever git's settings point at, and clients' settings in the folders below. It blocks,
// and throws a Failure if a folder of the user's can't be read.
FoundPaths search_workspace(const Path& folder, const WorkspaceSearch& search);

// Searches the spec's workspace, adds what it finds to the guarded paths, and marks its search as
// done.
void add_found_paths(Spec& spec, Strings& warnings);
// Adds the matches of the spec's patterns to its guarded paths. Returns null if it has no pattern.
std::shared_ptr<PatternSearch> add_matching_paths(Spec& spec);

// Runs those two off the loop, so that a large workspace stalls no other server. With
// nothing to search for, it only posts the callback. Destroying it drops the callback.
class BackgroundSearch {
 public:
  struct Result {
    Spec spec;
    Strings warnings;
    std::string failure;  // If this is not empty, the launch must stop.
    std::shared_ptr<PatternSearch> patterns;
  };

  BackgroundSearch(Loop& loop, Spec spec, std::function<void(const Result&)> on_done);

 private:
  Lifetime lifetime_;
  std::optional<Job> job_;
};

}  // namespace box::launcher
