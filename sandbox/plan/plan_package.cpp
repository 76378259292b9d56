#include "sandbox/plan/plan_package.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/paths.hpp"
#include "profiles/package.hpp"

namespace box::sandbox {

void guard_package_folder(Plan& plan) {
  const auto package = profiles::Package::parse(plan.spec.server.typed);
  if (!package || package->origin != profiles::Package::Origin::folder) return;
  ResolvedPath resolved = follow_links(package->location);
  const Path folder = resolved.end;
  const auto can_write_it = [&](const launcher::Mount& mount) {
    return !mount.read_only && (is_within(folder, mount.source) || is_within(mount.source, folder));
  };
  const auto is_inside = [&](const Path& path) {
    return !plan.workspace.empty() && path != plan.workspace && is_within(path, plan.workspace);
  };
  const bool guards = plan.policy.workspace.protects_own_files;
  resolved.links.push_back(folder);
  for (const Path& path : resolved.links) {
    if (guards && is_inside(path)) plan.spec.guarded.push_back({path});
  }
  if (!(guards && is_inside(folder)) && std::ranges::any_of(plan.spec.mounts, can_write_it)) {
    plan.warnings.push_back(fmt::format(
        "the server can write {}, and so change what its next build runs; keep its code apart from "
        "its workspace, or add --workspace-mode ro",
        folder.string()));
  }
}

}  // namespace box::sandbox
