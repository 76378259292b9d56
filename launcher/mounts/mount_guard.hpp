#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace box::launcher {

// Keeps mounts away from what would undo the sandbox.
class MountGuard {
 public:
  struct Guarded {
    enum class Rule {
      not_over,   // Refuses it and the folders above it; what lies in it is fine.
      keep_out,   // Also refuses what lies in it.
      read_only,  // Refuses the same, but only for a mount that can be written.
      never,      // Refuses the same as keep_out, even with --unsafe-mount.
    };
    Path path;
    std::string name;
    Rule rule;
  };

  MountGuard(std::vector<Guarded> guarded, bool unsafe)
      : guarded_(std::move(guarded)), unsafe_(unsafe) {}
  // `client_settings` are the files and folders that the user's clients start servers from.
  static MountGuard for_this_user(bool unsafe, const std::vector<Path>& client_settings = {});

  // The folder that the path leads to, or a UsageError. Creates nothing.
  Path check(const Path& absolute, std::string_view what, bool writable = true) const;

 private:
  std::vector<Guarded> guarded_;
  bool unsafe_;
};

// Throws a UsageError if a link in the workspace leads the path out of it. A server may have made
// that.
void refuse_planted_link(const Path& path, const Path& workspace, std::string_view what);

}  // namespace box::launcher
