#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"

namespace box::launcher {

// Refuses to mount a host path that would undo the sandbox, such as the user's keys.
class MountRules {
 public:
  // Names one such path, and says which mounts it rules out.
  struct Sensitive {
    enum class Rule {
      not_over,   // The path and the folders above it are refused, but not what lies in it.
      keep_out,   // What lies in it is refused too.
      read_only,  // The same is refused, but only for a mount that can be written.
      never,      // This is as keep_out, but holds even with --unsafe-mount.
    };
    Path path;
    std::string name;
    Rule rule;
  };

  MountRules(std::vector<Sensitive> sensitive, bool unsafe)
      : sensitive_(std::move(sensitive)), unsafe_(unsafe) {}
  // `client_settings` are the files and folders that the user's clients start servers from.
  static MountRules for_this_user(bool unsafe, const std::vector<Path>& client_settings = {});

  // Returns where the path leads, and creates nothing. Throws a UsageError if that may not be
  // mounted; `what` names the option in it.
  Path check(const Path& absolute, std::string_view what, bool writable = true) const;

 private:
  std::vector<Sensitive> sensitive_;
  bool unsafe_;
};

// Throws a UsageError if a link in the workspace leads the path out of it. A server may have made
// that.
void refuse_planted_link(const Path& path, const Path& workspace, std::string_view what);

}  // namespace box::launcher
