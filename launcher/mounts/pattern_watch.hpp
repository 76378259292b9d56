#pragma once

#include <memory>
#include <optional>

#include "base/loop/loop.hpp"
#include "launcher/mounts/pattern_search.hpp"
#include "launcher/mounts/workspace_watch.hpp"

namespace box::launcher {

// Watches the folders of a search during one launch, since a match that appears has no mount.
class PatternWatch {
 public:
  // `on_activity` is called when changes() may have something.
  PatternWatch(Loop& loop, std::shared_ptr<PatternSearch> search, Callback on_activity);

  // Returns the matches that have appeared, and is quick if no searched folder has changed. If the
  // search can't go on, that counts as a change, and the next launch says why.
  std::vector<WorkspaceWatch::Change> changes();

 private:
  void add_folder(const Path& folder);

  std::shared_ptr<PatternSearch> search_;  // This is null once the container must be replaced.
  Fd events_;
  bool watches_all_ = true;  // If this is false, each call looks at every folder.
  bool is_due_ = true;       // A folder may have changed before the watch on it began.
  Timer pause_;              // A busy folder is looked at a few times a second, not at each event.
  std::optional<FdWatch> watch_;
};

}  // namespace box::launcher
