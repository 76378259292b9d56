// The part of a plan that says what the sandbox sees of the host's files.

#include <fmt/format.h>

#include "base/digest.hpp"
#include "base/paths.hpp"
#include "cli/plan.hpp"
#include "launcher/mounts.hpp"

namespace box::cli {
namespace {

void give_folders_as_arguments(launcher::Spec& spec) {
  spec.args = {launcher::kWorkspace};
  for (const launcher::Mount& mount : spec.mounts) {
    using Role = launcher::Mount::Role;
    std::error_code ignored;
    const bool extra =
        mount.role == Role::extra && std::filesystem::is_directory(mount.source, ignored);
    if (extra || mount.role == Role::alias) spec.args.push_back(mount.target);
  }
}

}  // namespace

std::string Plan::key() const {
  const launcher::Mount* workspace = spec.workspace();
  const std::string place = workspace != nullptr ? workspace->source.string() : "";
  return name + "-" + sha256_hex(join({place, name, spec.server.identity}, "\n")).substr(0, 16);
}

void Plan::add_mounts(const config::Options& options) {
  const auto guard = launcher::MountGuard::for_this_user(options.has("unsafe-mount"));
  const auto typed = options.one("workspace");
  const Path workspace = typed ? user_path(*typed, "--workspace") : Path();
  if (typed) launcher::add_workspace(spec, workspace, guard);
  if (options.has("data")) {
    spec.home = launcher::kDataHome;
    spec.mounts.push_back(
        {state_folder() / "data" / key(), spec.home, false, launcher::Mount::Role::data});
  }
  for (const std::string& mount : options.all("mount")) launcher::add_mount(spec, mount, guard);
  if (typed) {
    for (const std::string& place : launcher::add_workspace_aliases(spec, workspace)) {
      if (place != launcher::kWorkspace)
        warnings.push_back(
            fmt::format("the workspace is not also at {}, which the box needs", place));
    }
  } else if (!spec.mounts_at(launcher::kWorkspace)) {
    warnings.emplace_back("/workspace is temporary; -w DIR keeps what is written there");
  }
  if (spec.server.takes_folders && spec.args.empty()) give_folders_as_arguments(spec);
}

}  // namespace box::cli
