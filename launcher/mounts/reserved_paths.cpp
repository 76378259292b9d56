#include "launcher/mounts/reserved_paths.hpp"

#include <algorithm>
#include <set>

#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

// The user may have put a writable mount inside a protected folder on purpose.
bool is_opened_by_mount(const Spec& spec, const Path& in_box) {
  return std::ranges::any_of(spec.mounts, [&](const Mount& mount) {
    return !mount.read_only && is_within(mount.target, in_box);
  });
}

void reserve(const Spec& spec, const Path& path, std::set<std::string>& in_box) {
  if (spec.guarded_folder_of(path) == nullptr || !is_mountable(path)) return;
  for (const Mount& view : spec.mounts) {
    if (view.read_only || !is_within(path, view.source)) continue;
    const std::string place = tidy(view.target / path.lexically_relative(view.source));
    if (!is_opened_by_mount(spec, place)) in_box.insert(place);
  }
}

}  // namespace

std::optional<Strings> reserved_paths(const Spec& spec) {
  if (std::ranges::all_of(spec.mounts, &Mount::read_only)) return std::nullopt;
  std::set<std::string> paths;
  for (const GuardedPath& guarded : spec.guarded) {
    if (guarded.hidden) continue;
    const ResolvedPath resolved = resolve_on_host(guarded.path);
    for (const Path& link : resolved.links) reserve(spec, link, paths);
    reserve(spec, resolved.end, paths);
  }
  return Strings(paths.begin(), paths.end());
}

}  // namespace box::launcher
