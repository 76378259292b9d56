#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/loop.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// The hidden and protected paths of a workspace, as they are at one launch. A mount over a file is
// lost when the host replaces that file, so this also watches them.
class WorkspaceGuard {
 public:
  struct Change {
    Path path;
    bool appeared = false;  // Else it was replaced.
    bool needs_new_container = false;
    bool suspect = false;  // No mount stood in the way, so the server may have done it.
  };

  // `on_stir` says that changes() may have something.
  WorkspaceGuard(Loop& loop, const Spec& spec, Callback on_stir);

  // Those since the last call. Quick if nothing has stirred.
  std::vector<Change> changes();

 private:
  struct Watched {
    Path path;
    bool hidden = false;
    bool existed = false;  // At the launch.
    bool is_link = false;
    Fd held;  // Keeps its inode's number from being used again.
  };

  void watch_folders();

  Path workspace_;
  std::vector<Watched> watched_;
  Fd events_;  // Closed if the system has no watches left; then every call looks.
  bool sure_ = true;
  std::optional<FdWatch> watch_;
};

}  // namespace box::launcher
