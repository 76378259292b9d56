#include "launcher/mounts/other_spellings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/spelling.hpp"

namespace box::launcher {

void check_other_spellings(const Spec& spec, Strings& warnings) {
  // A pattern is often meant for every project, so it stops only a launch where it has a match.
  for (const GuardedPath& guarded : spec.guarded) {
    const Path* folder =
        guarded.hidden || guarded.named ? spec.guarded_folder_of(guarded.path) : nullptr;
    if (folder == nullptr || !has_spellings_past_mounts(*folder)) continue;
    throw Failure(fmt::format(
        "can't {} {}: its file system ignores case, so the server could reach it by another "
        "spelling. Move it out of the workspace, or move the project to a case-sensitive volume",
        guarded.hidden ? "hide" : "protect", guarded.path.string()));
  }
  if (spec.guarded.empty() || spec.workspace() == nullptr ||
      !has_spellings_past_mounts(spec.workspace()->source))
    return;
  const auto exposed = std::ranges::find_if(
      spec.guarded, [](const GuardedPath& guarded) { return exists(status_of(guarded.path)); });
  if (exposed == spec.guarded.end()) return;
  warnings.push_back(fmt::format(
      "warning: the workspace's file system ignores case, so the server could change {} and other "
      "protected paths by another spelling; a case-sensitive volume prevents that",
      exposed->path.string()));
}

}  // namespace box::launcher
