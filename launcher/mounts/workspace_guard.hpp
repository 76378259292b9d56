#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/loop/loop.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// The hidden and protected paths of a workspace, as they are at one launch. A mount over a file is
// lost when the host replaces that file, so this also watches them.
class WorkspaceGuard {
 public:
  struct Change {
    Path path;
    bool appeared = false;  // Else it was replaced.
    bool suspect = false;   // No mount stood in the way, so the server may have done it.
  };

  // `on_stir` says that changes() may have something.
  WorkspaceGuard(Loop& loop, const Spec& spec, Callback on_stir);

  // Returns the changes since the last call, and is quick if nothing has stirred. Any change calls
  // for a new container. Each path is reported once, so that a server can't flood the log.
  std::vector<Change> changes();

 private:
  struct Watched {
    Path path;
    bool hidden = false;
    bool is_link = false;
    bool reported = false;
    Fd held;  // Keeps its inode's number from being used again.
  };

  void watch_folders();

  std::set<Path> folders_;  // Those that lead to a watched path.
  std::vector<Watched> watched_;
  Fd events_;  // Closed if the system has no watches left; then every call looks.
  bool sure_ = true;
  std::optional<FdWatch> watch_;
};

}  // namespace box::launcher
