#include "sandbox/plan/plan_guards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/workspace.hpp"
#include "config/path_typos.hpp"
#include "launcher/host/host_needs.hpp"
#include "policy/path_pattern.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using launcher::Mount;
using policy::PathPattern;

// Returns an entry of `hide` or `protect` as a path from the top of the workspace.
Path in_workspace(const Plan& plan, const std::string& typed, std::string_view what) {
  const Path expanded = user_path(typed, what);
  const std::string in_box =
      plan.policy.paths.normalise(typed.starts_with('~') ? expanded.string() : typed);
  Path relative = Path(in_box).lexically_relative(kWorkspace);
  if (!is_within(in_box, kWorkspace) || relative == ".") {
    throw UsageError(
        fmt::format("{}: '{}' is not in the workspace; name a file or folder in it", what, typed));
  }
  if (const auto slip = config::typo_in_path(plan.workspace, relative)) {
    throw UsageError(
        fmt::format("{}: '{}' {}. If that is really its name, make it first", what, typed, *slip));
  }
  return relative;
}

void guard_in_workspace(Plan& plan, const std::string& typed, bool hidden, bool named) {
  const Path relative = in_workspace(plan, typed, hidden ? "hide" : "protect");
  if (PathPattern::has_wildcard(relative.native())) {
    plan.spec.patterns.push_back({plan.workspace, relative, hidden});
  } else {
    plan.spec.guarded.push_back({plan.workspace / relative, hidden, named});
  }
}

bool can_write_in(const Plan& plan, const Path& folder) {
  return std::ranges::any_of(plan.spec.mounts, [&](const Mount& mount) {
    return !mount.read_only && (is_within(mount.source, folder) || is_within(folder, mount.source));
  });
}

void protect_own_files(Plan& plan, const config::ProjectServer* origin) {
  std::vector<Path> own_files = plan.policy_files;
  own_files.push_back(own_executable());
  if (origin != nullptr) {
    own_files.insert(own_files.end(), {origin->file, config::lock_file_of(origin->file)});
    own_files.insert(own_files.end(), origin->policy_files.begin(), origin->policy_files.end());
  }
  for (const Path& file : own_files) {
    ResolvedPath resolved = follow_links(file);
    resolved.links.push_back(resolved.end);
    for (const Path& path : resolved.links) {
      if (is_within(path, plan.workspace)) plan.spec.guarded.push_back({path});
    }
  }
}

// A host:// server's code may lie among its user's secrets, but its interpreter's files do not.
bool shows_users_files(const Mount& mount) {
  if (mount.role != Mount::Role::system) return mount.role == Mount::Role::extra;
  return !launcher::is_in_system_folder(mount.target) && !is_within(mount.target, "/etc") &&
         !exists(status_of(mount.source / "bin/node")) &&
         !exists(status_of(mount.source / "bin/python3"));
}

// Returns true if the mount shows just what the entry names, or a part of that in the workspace.
bool is_named_by(const Plan& plan, const Mount& mount, const std::string& entry) {
  if (PathPattern("**/" + entry).matches(mount.source.relative_path().native())) return true;
  return !plan.workspace.empty() && mount.source != plan.workspace &&
         is_within(mount.source, plan.workspace) &&
         PathPattern(entry + "/**")
             .matches(mount.source.lexically_relative(plan.workspace).native());
}

void guard_other_mounts(Plan& plan, const std::string& typed, bool hidden, bool is_floors) {
  const std::string entry = Path(typed).lexically_normal();
  if (!is_floors && !PathPattern(entry).floats()) return;
  for (const Mount& mount : plan.spec.mounts) {
    const bool is_workspace = &mount == plan.spec.workspace();
    if ((!is_workspace && !shows_users_files(mount)) || (!hidden && mount.read_only)) continue;
    // An entry that fits any name, such as `*`, is about what a folder holds.
    const bool names_any = PathPattern(entry).matches("\n");
    if ((hidden || is_floors) && !names_any && is_named_by(plan, mount, entry)) {
      throw UsageError(fmt::format("{} can't be mounted{}, as {} {} '{}'", mount.source.string(),
                                   hidden ? "" : " writable", is_floors ? kFloorFile : "the policy",
                                   hidden ? "hides" : "protects", typed));
    }
    if (is_workspace || mount.source == plan.workspace || !is_directory(status_of(mount.source)))
      continue;
    plan.spec.patterns.push_back({mount.source, entry, hidden});
    if (!PathPattern::has_wildcard(entry))
      plan.spec.guarded.push_back({tidy(mount.source / entry), hidden});
  }
}

}  // namespace

void add_workspace_guards(Plan& plan, const config::ProjectServer* origin) {
  const policy::Workspace& wanted = plan.policy.workspace;
  for (const std::string& typed : wanted.hide) guard_in_workspace(plan, typed, true, true);
  if (!can_write_in(plan, plan.workspace)) return;
  for (const std::string& typed : wanted.protect) {
    const bool is_default = has(default_policy().workspace.protect, typed);
    guard_in_workspace(plan, typed, false, !is_default);
    if (is_default) plan.spec.search.names.push_back(typed);
  }
  plan.spec.search.git = wanted.git_read_only;
  if (wanted.git_read_only) plan.spec.guarded.push_back({plan.workspace / ".git"});
  if (wanted.protects_own_files) protect_own_files(plan, origin);
}

void add_guards_of_other_mounts(Plan& plan) {
  const policy::Workspace floor = plan.floor ? plan.floor->workspace() : policy::Workspace();
  for (const std::string& typed : plan.policy.workspace.hide)
    guard_other_mounts(plan, typed, true, has(floor.hide, typed));
  for (const std::string& typed : plan.policy.workspace.protect)
    guard_other_mounts(plan, typed, false, has(floor.protect, typed));
  if (plan.floor && plan.floor->keeps_git_read_only())
    guard_other_mounts(plan, ".git", false, true);
}

}  // namespace box::sandbox
