#include "launcher/mounts/guarded_mounts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "launcher/mounts/workspace_search.hpp"

namespace box::launcher {
namespace {

namespace fs = std::filesystem;

// Sorted, so a folder comes before what is in it. True means hidden.
std::map<Path, bool> existing_targets(const Spec& spec, Strings& warnings) {
  std::map<Path, bool> targets;
  for (const GuardedPath& guarded : spec.guarded) {
    const ResolvedPath resolved = resolve_on_host(guarded.path);
    const bool inside = spec.guarded_folder_of(resolved.end) != nullptr;
    if (!resolved.links.empty() && inside && (guarded.hidden || guarded.named)) {
      warnings.push_back(fmt::format(
          "warning: {} is a link, which the server can {} for later runs; {} its target too",
          resolved.links[0].string(), guarded.hidden ? "replace" : "remove",
          guarded.hidden ? "hide" : "protect"));
    }
    std::error_code error;
    const bool exists = inside && fs::exists(resolved.end, error);
    if (error == std::errc::permission_denied) refuse_closed_folder(resolved.end);
    if (!exists) continue;
    if (!is_mountable(resolved.end)) {
      throw Failure(fmt::format("{} leads to a name that the engine can't mount; remove that link",
                                guarded.path.string()));
    }
    targets[resolved.end] = targets[resolved.end] || guarded.hidden;
  }
  return targets;
}

enum class Guard { anchor, protect, hide };

void guard_in(const Mount& view, const Path& path, Guard how, std::vector<Mount>& mounts) {
  const bool hidden = how == Guard::hide;
  const auto in_box = [&](const Path& host) {
    return tidy(view.target / host.lexically_relative(view.source));
  };
  const std::string target = in_box(path);
  bool writable = !view.read_only;
  for (const Mount& other : mounts) {
    if (other.target == view.target || !is_within(other.target, view.target) ||
        !is_within(target, other.target))
      continue;
    // It is out of sight already.
    if (other.role == Mount::Role::hiding || other.role == Mount::Role::extra) return;
    writable = writable && !other.read_only;
  }
  if (!hidden && !writable) return;
  // A mount point can't be renamed, so no folder on the way can be swapped for another.
  for (Path folder = how == Guard::anchor ? path : path.parent_path();
       writable && folder != view.source; folder = folder.parent_path()) {
    const std::string place = in_box(folder);
    if (std::ranges::count(mounts, place, &Mount::target) == 0)
      mounts.push_back({folder, place, false, Mount::Role::guard});
  }
  if (how != Guard::anchor)
    mounts.push_back({path, target, true, hidden ? Mount::Role::hiding : Mount::Role::guard});
}

}  // namespace

std::vector<Mount> guarded_mounts(Spec spec, Strings& warnings) {
  add_found_paths(spec, warnings);
  std::vector<Mount> mounts = spec.mounts;
  for (const auto& [path, hidden] : existing_targets(spec, warnings)) {
    for (const Mount& view : spec.mounts) {
      if (hidden && is_within(view.source, path)) {
        throw UsageError(fmt::format("--mount: {} is hidden; drop the mount, or stop hiding it",
                                     view.source.string()));
      }
      if (is_within(path, view.source) && path != view.source)
        guard_in(view, path, hidden ? Guard::hide : Guard::protect, mounts);
    }
  }
  for (const Mount& other : spec.anchored) {
    if (!resolve_on_host(other.source).links.empty() || !exists(status_of(other.source))) continue;
    for (const Mount& view : spec.mounts) {
      if (is_within(other.source, view.source) && other.source != view.source)
        guard_in(view, other.source, Guard::anchor, mounts);
    }
  }
  return mounts;
}

}  // namespace box::launcher
