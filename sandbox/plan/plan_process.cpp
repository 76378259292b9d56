#include "sandbox/plan/plan_process.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/os/time_zone.hpp"
#include "base/workspace.hpp"
#include "launcher/host/host_needs.hpp"
#include "launcher/mounts/mounts.hpp"

namespace box::sandbox {
namespace {

using config::kRun;
using launcher::Mount;
using ServerKind = profiles::Server::Kind;

constexpr const char* kSystemPlace = "the read-only system folders";
// Most such folders of the host are guarded, so no --mount is suggested for them.
constexpr const char* kMoveTheWrite = "point the server at a writable folder, from -w or --data,";
constexpr const char* kAskAdministrator = "have their administrator change the policy.";

void add_user(Plan& plan, const config::Invocation& invocation) {
  launcher::Spec& spec = plan.spec;
  if (invocation.options.choice(kRun.user) == 0) return;
  if (spec.server.kind != ServerKind::image) {
    if (!invocation.asks_for(kRun.user)) return;
    throw UsageError("--user image is for docker:// servers; drop it");
  }
  if (invocation.options.has(kRun.data))
    throw UsageError("--user image: that user can't open the folder of --data; drop one of them");
  spec.uses_image_user = true;
  if (std::ranges::all_of(spec.mounts, &Mount::read_only)) return;
  if (!plan.policy.workspace.checks_new_files)
    throw UsageError(
        "--user image: with check_new_files off, that user could leave a setuid program in your "
        "folder; drop one of them");
  plan.warnings.emplace_back(
      "the image's user can write your folders only where their modes let it, and owns what it "
      "makes there");
}

// The engine would make a missing folder, as root, in the folder on the host.
std::string checked_workdir(const launcher::Spec& spec, const std::string& typed) {
  if (typed.empty() || typed.starts_with('~') || contains(typed, "\n"))
    throw UsageError(
        fmt::format("--workdir: '{}' is not a path in the box, such as /workspace or /app", typed));
  std::string folder = tidy(Path(kWorkspace) / typed);
  const Mount* mount = spec.mount_holding(folder);
  if (mount == nullptr || mount->target == folder) return folder;
  const Path on_host = mount->source / Path(folder).lexically_relative(mount->target);
  if (!is_directory(status_of(on_host)))
    throw UsageError(fmt::format("--workdir: {} is not a folder; make it first", on_host.string()));
  return folder;
}

std::string default_workdir(const Plan& plan, const config::Options& options) {
  // A stranger's image may need its own working folder to find its entry point.
  if (plan.spec.server.kind == ServerKind::image) return "";
  // Such a server is given the project's own paths, and may compare them with its working folder.
  const bool follows_client = options.has(kRun.workspace_from_client) && !plan.workspace.empty();
  return follows_client && plan.spec.shows(plan.workspace) ? plan.workspace.string() : kWorkspace;
}

policy::PathContext::Place place_of(const Mount& mount, const Plan& plan,
                                    const config::Options& options) {
  if (!mount.read_only) return {mount.target};
  if (mount.role == Mount::Role::system) {
    if (launcher::is_in_system_folder(mount.target) || is_within(mount.target, "/etc"))
      return {mount.target, kSystemPlace, kMoveTheWrite};
    return {mount.target, "the server's own code", "add --mount {}:{}:rw"};
  }
  if (plan.floor && plan.floor->workspace().read_only)
    return {mount.target, "the read-only folder " + mount.target, kAskAdministrator};
  if (mount.role != Mount::Role::extra)
    return {mount.target, "the read-only workspace",
            options.has(kRun.workspace_mode) ? "change --workspace-mode to rw"
                                             : "add --workspace-mode rw"};
  return {mount.target, "the read-only mount " + mount.target,
          plan.policy.workspace.read_only ? "drop the policy that makes mounts read-only"
                                          : "end that --mount with :rw"};
}

void note_places(Plan& plan, const config::Options& options) {
  const launcher::Spec& spec = plan.spec;
  policy::PathContext& paths = plan.policy.paths;
  paths.working_folder = spec.workdir;
  paths.places = {{"/", kSystemPlace,
                   spec.server.kind == ServerKind::host ? kMoveTheWrite : "add --writable {}"},
                  {"/tmp"},
                  {"/run"},
                  {spec.home},
                  {kWorkspace}};
  if (spec.lacks_project)
    paths.places.push_back({kWorkspace, "the workspace, as the client has no project open,",
                            "put -w DIR in place of --workspace-from-client"});
  for (const std::string& folder : spec.writable) paths.places.push_back({folder});
  for (const Mount& mount : spec.mounts) paths.places.push_back(place_of(mount, plan, options));
  const bool is_writable = spec.workspace() != nullptr && !spec.workspace()->read_only;
  for (const launcher::GuardedPath& guarded :
       is_writable ? spec.guarded : std::vector<launcher::GuardedPath>()) {
    if (!is_within(guarded.path, plan.workspace)) continue;
    const Path name = guarded.path.lexically_relative(plan.workspace);
    if (name == ".git") {
      paths.places.push_back(
          {kWorkspace / name, "the repository's .git",
           plan.floor && plan.floor->keeps_git_read_only() ? kAskAdministrator : "add --git rw"});
    } else {
      paths.places.push_back({kWorkspace / name, "the protected path " + name.string(),
                              guarded.hidden
                                  ? "stop hiding it"
                                  : "make that change by hand, or to change what is protected"});
    }
  }
  for (policy::PathContext::Place& place : paths.places) place.path = paths.normalise(place.path);
}

}  // namespace

void add_process(Plan& plan, const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
  launcher::Spec& spec = plan.spec;
  add_user(plan, invocation);
  if (const auto typed = options.one(kRun.workdir)) spec.workdir = checked_workdir(spec, *typed);
  if (spec.workdir.empty()) spec.workdir = default_workdir(plan, options);
  for (const std::string& typed : options.all(kRun.writable)) {
    // Only a launch knows the image's own working folder.
    const bool waits_for_image = typed == "." && spec.workdir.empty();
    spec.writable.push_back(
        waits_for_image ? typed
                        : launcher::writable_folder(spec, typed == "." ? spec.workdir : typed));
  }
  spec.time_zone = local_time_zone();
  note_places(plan, options);
}

}  // namespace box::sandbox
