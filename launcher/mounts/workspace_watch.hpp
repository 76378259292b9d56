#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/loop/loop.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Watches a workspace's hidden and protected paths during one launch. A mount over a file is lost
// when the host replaces that file, and a path that was missing has no mount at all.
class WorkspaceWatch {
 public:
  // Describes a path that has no guard any more, or never had one.
  struct Change {
    Path path;
    bool appeared = false;  // If this is false, the path was replaced.
    bool suspect = false;   // No mount stood in the way, so the server may have done it.
  };

  // `on_activity` is called when changes() may have something.
  WorkspaceWatch(Loop& loop, const Spec& spec, Callback on_activity);

  // Returns the changes since the last call, and is quick if no watched folder has changed. Any
  // change calls for a new container. Each path is reported once, so that a server can't flood the
  // log.
  std::vector<Change> changes();

 private:
  struct Watched {
    Path path;
    bool hidden = false;
    bool is_link = false;
    bool reported = false;
    std::string identity;  // This is empty while nothing is there.
    Fd held;               // This keeps its inode's number from being used again.
  };

  void watch_folders();

  std::set<Path> folders_;  // These lead to a watched path.
  std::vector<Watched> watched_;
  Fd events_;
  // This runs if the system can't watch every folder. Each call then looks at every path.
  Timer recheck_;
  std::optional<FdWatch> watch_;
};

}  // namespace box::launcher
