#include "sandbox/plan/plan_mounts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/spelling.hpp"
#include "base/text/mount_text.hpp"
#include "base/workspace.hpp"
#include "config/client_table.hpp"
#include "config/project.hpp"
#include "launcher/mounts/mounts.hpp"
#include "sandbox/plan/plan_guards.hpp"
#include "sandbox/plan/plan_host.hpp"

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

void add_aliases(Plan& plan, const Path& as_typed) {
  for (const std::string& place : launcher::add_workspace_aliases(plan.spec, as_typed)) {
    if (place != kWorkspace)
      plan.warnings.push_back(
          fmt::format("the workspace is not also at {}, which the box needs", place));
  }
  launcher::repeat_inner_mounts(plan.spec);
  Strings& aliases = plan.policy.paths.workspace_aliases;
  for (const launcher::Mount& mount : plan.spec.mounts) {
    if (mount.source == plan.workspace && mount.target != kWorkspace)
      aliases.push_back(mount.target);
  }
  if (plan.spec.shows(plan.workspace) && plan.workspace != kWorkspace &&
      !has(aliases, plan.workspace.native()))
    aliases.push_back(plan.workspace);
}

}  // namespace

void add_mounts(Plan& plan, const config::Invocation& invocation, const Path& named_workspace) {
  const config::Options& options = invocation.options;
  launcher::Spec& spec = plan.spec;
  const bool read_only = plan.policy.workspace.read_only;
  const auto checker = launcher::MountRules::for_this_user(options.has(kRun.unsafe_mount),
                                                           config::user_settings_paths());
  const bool has_workspace = !named_workspace.empty();
  const bool workspace_is_read_only =
      (options.has(kRun.workspace_mode) ? options.choice(kRun.workspace_mode) == 1 : read_only) ||
      (plan.floor && plan.floor->workspace().read_only);
  if (has_workspace)
    launcher::add_workspace(spec, named_workspace, checker, workspace_is_read_only);
  spec.lacks_project = !has_workspace && options.has(kRun.workspace_from_client);
  if (!has_workspace && !spec.lacks_project && invocation.asks_for(kRun.workspace_mode))
    throw UsageError("--workspace-mode needs a workspace; give one with -w");
  if (!has_workspace && !spec.lacks_project && invocation.asks_for(kRun.hide))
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
  plan.policy.paths.ignores_case = std::ranges::any_of(
      spec.mounts, [](const launcher::Mount& mount) { return has_other_spellings(mount.source); });
  if (has_workspace) {
    add_aliases(plan, named_workspace);
    add_workspace_guards(plan, invocation.origin.get());
  } else if (spec.lacks_project) {
    plan.warnings.emplace_back(
        "the client has named no project so far, so /workspace is empty and read-only");
  } else if (!spec.mounts_at(kWorkspace) && !spec.server.remote) {
    plan.warnings.emplace_back("/workspace is temporary; -w DIR keeps what is written there");
  }
  if (spec.server.kind == profiles::Server::Kind::host) add_host_program(plan, invocation, checker);
  add_guards_of_other_mounts(plan);
  if (invocation.origin) anchor_siblings(spec, *invocation.origin);
  if (spec.server.takes_folders && spec.args.empty()) give_folders_as_arguments(spec);
}

}  // namespace box::sandbox
