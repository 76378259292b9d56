#include "sandbox/plan/plan_mounts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "base/workspace.hpp"
#include "config/client_table.hpp"
#include "config/path_typos.hpp"
#include "config/project.hpp"
#include "launcher/mounts/mounts.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

void give_folders_as_arguments(launcher::Spec& spec) {
  spec.args = {kWorkspace};
  for (const launcher::Mount& mount : spec.mounts) {
    using Role = launcher::Mount::Role;
    const bool extra = mount.role == Role::extra && is_directory(status_of(mount.source));
    if (extra || mount.role == Role::alias) spec.args.push_back(mount.target);
  }
}

// Returns the host's path for an entry of `hide` or `protect`.
Path in_workspace(const Plan& plan, const std::string& typed, std::string_view what) {
  const Path expanded = user_path(typed, what);
  const std::string in_box =
      plan.policy.paths.normalise(typed.starts_with('~') ? expanded.string() : typed);
  const Path relative = Path(in_box).lexically_relative(kWorkspace);
  if (!is_within(in_box, kWorkspace) || relative == ".") {
    throw UsageError(
        fmt::format("{}: '{}' is not in the workspace; name a file or folder in it", what, typed));
  }
  if (const auto slip = config::typo_in_path(plan.workspace, relative)) {
    throw UsageError(
        fmt::format("{}: '{}' {}. If that is really its name, make it first", what, typed, *slip));
  }
  return plan.workspace / relative;
}

// Notes each of the project's mount sources that this server could swap for a link.
void anchor_siblings(launcher::Spec& spec, const config::ProjectServer& origin) {
  const auto add = [&](const Path& source, launcher::Mount::Role role) {
    const auto can_swap = [&](const launcher::Mount& own) {
      return !own.read_only && own.source != source && is_within(source, own.source);
    };
    if (std::any_of(spec.mounts.begin(), spec.mounts.end(), can_swap))
      spec.anchored.push_back({.source = source, .role = role});
  };
  for (const Path& workspace : origin.workspaces) add(workspace, launcher::Mount::Role::workspace);
  for (const Path& source : origin.mount_sources) add(source, launcher::Mount::Role::extra);
}

void add_guarded_paths(Plan& plan, const config::ProjectServer* origin) {
  const policy::Workspace& wanted = plan.policy.workspace;
  std::vector<launcher::GuardedPath>& guarded = plan.spec.guarded;
  for (const std::string& typed : wanted.hide)
    guarded.push_back({.path = in_workspace(plan, typed, "hide"), .hidden = true, .named = true});
  if (wanted.read_only) return;
  for (const std::string& typed : wanted.protect) {
    const bool is_default = has(default_policy().workspace.protect, typed);
    guarded.push_back({.path = in_workspace(plan, typed, "protect"), .named = !is_default});
    if (is_default) plan.spec.search.names.push_back(typed);
  }
  plan.spec.search.git = wanted.git_read_only;
  if (wanted.git_read_only) guarded.push_back({plan.workspace / ".git"});
  if (!wanted.protects_own_files) return;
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
      if (is_within(path, plan.workspace)) guarded.push_back({path});
    }
  }
}

void add_aliases(Plan& plan, const Path& as_typed) {
  for (const std::string& place : launcher::add_workspace_aliases(plan.spec, as_typed)) {
    if (place != kWorkspace)
      plan.warnings.push_back(
          fmt::format("the workspace is not also at {}, which the box needs", place));
  }
  for (const launcher::Mount& mount : plan.spec.mounts) {
    if (mount.source == plan.workspace && mount.target != kWorkspace)
      plan.policy.paths.workspace_aliases.push_back(mount.target);
  }
}

}  // namespace

void add_mounts(Plan& plan, const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
  launcher::Spec& spec = plan.spec;
  const bool read_only = plan.policy.workspace.read_only;
  const auto checker = launcher::MountRules::for_this_user(options.has(kRun.unsafe_mount),
                                                           config::user_settings_paths());
  const auto workspace = options.path(kRun.workspace);
  if (workspace) launcher::add_workspace(spec, *workspace, checker, read_only);
  if (!workspace && invocation.asks_for(kRun.hide))
    throw UsageError("--hide needs a workspace; give one with -w");
  if (options.has(kRun.data)) {
    spec.home = launcher::kDataHome;
    spec.mounts.push_back(
        {state_folder() / "data" / plan.key(), spec.home, false, launcher::Mount::Role::data});
  }
  for (const std::string& mount : options.all(kRun.mount)) {
    launcher::refuse_planted_link(MountText::parse(mount).source, plan.workspace, "--mount");
    launcher::add_mount(spec, mount, checker, read_only);
  }
  plan.policy.paths.home = spec.home;
  if (workspace) {
    add_aliases(plan, *workspace);
    add_guarded_paths(plan, invocation.origin.get());
  } else if (!spec.mounts_at(kWorkspace)) {
    plan.warnings.emplace_back("/workspace is temporary; -w DIR keeps what is written there");
  }
  if (invocation.origin) anchor_siblings(spec, *invocation.origin);
  if (spec.server.takes_folders && spec.args.empty()) give_folders_as_arguments(spec);
}

}  // namespace box::sandbox
