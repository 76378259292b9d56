#include "sandbox/plan/plan_guards.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/workspace.hpp"
#include "config/path_typos.hpp"
#include "launcher/host/host_needs.hpp"
#include "launcher/mounts/host_paths.hpp"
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

// `entry` is a path or a pattern that starts at the folder.
void guard_within(Plan& plan, const Path& folder, const std::string& entry, bool hidden,
                  bool named) {
  const bool is_pattern = PathPattern::has_wildcard(entry);
  if (!is_pattern) plan.spec.guarded.push_back({tidy(folder / entry), hidden, named});
  // Outside the workspace, a plain path is guarded only in a folder that has a pattern.
  if (!is_pattern && folder == plan.workspace) return;
  plan.spec.patterns.push_back({folder, entry, hidden});
  // The search follows no link, but the folders that a pattern spells out may be reached by one.
  const size_t slash = entry.rfind('/', entry.find_first_of("*?["));
  if (!is_pattern || slash == std::string::npos) return;
  const Path start = launcher::resolve_on_host(folder / entry.substr(0, slash)).end;
  if (start != folder / entry.substr(0, slash) && is_within(start, folder)) {
    const Path resolved = start.lexically_relative(folder) / entry.substr(slash + 1);
    plan.spec.patterns.push_back({folder, resolved.lexically_normal(), hidden});
  }
}

// A default may name a path of the host, which only some servers are given.
bool is_default_on_host(const Plan& plan, const std::string& typed) {
  return has(plan.default_paths, typed) &&
         (typed.starts_with('~') || (typed.starts_with('/') && !is_within(typed, kWorkspace)));
}

void guard_in_workspace(Plan& plan, const std::string& typed, bool hidden, bool named) {
  if (is_default_on_host(plan, typed)) return;
  guard_within(plan, plan.workspace, in_workspace(plan, typed, hidden ? "hide" : "protect"), hidden,
               named);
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

// Returns the mount's path from the top of the project that it is a part of: the workspace, a
// repository, or else its parent. That is empty if it is a repository itself.
std::string path_in_project(const Plan& plan, const Path& source) {
  if (!plan.workspace.empty() && source != plan.workspace && is_within(source, plan.workspace))
    return source.lexically_relative(plan.workspace);
  for (Path top = source; top.has_relative_path() && !launcher::is_shared_folder(top);
       top = top.parent_path()) {
    if (exists(launcher::link_status_of(top / ".git")))
      return top == source ? Path() : source.lexically_relative(top);
  }
  return source.filename();
}

void guard_in_every_mount(Plan& plan, const std::string& typed, bool hidden, bool is_floors) {
  const bool is_on_host = is_default_on_host(plan, typed);
  const std::string entry =
      is_on_host ? launcher::resolve_on_host(user_path(typed, "hide")).end.relative_path()
                 : Path(typed).lexically_normal();
  const PathPattern pattern(entry);
  if (!is_floors && !is_on_host && !pattern.floats()) return;
  // An entry that fits any name, such as `*`, is about what a folder holds.
  const bool fits_any_name = pattern.matches("\n");
  for (const Mount& mount : plan.spec.mounts) {
    const bool is_workspace = &mount == plan.spec.workspace();
    if ((!is_workspace && !shows_users_files(mount)) || (!hidden && mount.read_only)) continue;
    const std::string path =
        is_on_host ? mount.source.relative_path().string() : path_in_project(plan, mount.source);
    if ((hidden || is_floors || is_on_host) && !fits_any_name && !path.empty() &&
        PathPattern(entry + "/**").matches(path)) {
      throw UsageError(fmt::format("{} can't be mounted{}, as {} {} '{}'", mount.source.string(),
                                   hidden ? "" : " writable", is_floors ? kFloorFile : "the policy",
                                   hidden ? "hides" : "protects", typed));
    }
    if (is_regular_file(status_of(mount.source))) continue;
    Strings entries = pattern.within(path);
    if (!is_on_host) std::erase(entries, pattern.str());
    if (!is_on_host && mount.source != plan.workspace) entries.push_back(pattern.str());
    for (const std::string& each : entries) guard_within(plan, mount.source, each, hidden, false);
  }
}

}  // namespace

bool can_write_in_workspace(const Plan& plan) {
  return std::ranges::any_of(plan.spec.mounts, [&](const Mount& mount) {
    return !mount.read_only &&
           (is_within(mount.source, plan.workspace) || is_within(plan.workspace, mount.source));
  });
}

void add_workspace_guards(Plan& plan, const config::ProjectServer* origin) {
  const policy::Workspace& wanted = plan.policy.workspace;
  for (const std::string& typed : wanted.hide) guard_in_workspace(plan, typed, true, true);
  if (!can_write_in_workspace(plan)) return;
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
    guard_in_every_mount(plan, typed, true, has(floor.hide, typed));
  for (const std::string& typed : plan.policy.workspace.protect)
    guard_in_every_mount(plan, typed, false, has(floor.protect, typed));
  if (plan.floor && plan.floor->keeps_git_read_only())
    guard_in_every_mount(plan, ".git", false, true);
}

}  // namespace box::sandbox
