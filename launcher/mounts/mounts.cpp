#include "launcher/mounts/mounts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/text/mount_text.hpp"
#include "base/workspace.hpp"
#include "launcher/init/protocol.hpp"

namespace box::launcher {
namespace {

bool is_within_any(const Path& path, std::initializer_list<const char*> folders) {
  return std::ranges::any_of(folders, [&](const char* folder) { return is_within(path, folder); });
}

bool belongs_to_sandbox(const Path& target) {
  return target == "/" || is_within_any(target, {"/proc", "/sys", "/dev", init::kFolder});
}

bool covers_system_folder(const Path& target) {
  return belongs_to_sandbox(target) ||
         is_within_any(target, {"/bin", "/sbin", "/lib", "/lib64", "/usr", "/etc", "/nix",
                                "/opt/server", kHome, kWorkspace}) ||
         has({"/opt", "/home", "/tmp", "/run", "/var", "/var/lib", "/var/run", "/var/tmp"},
             target.native());
}

// The engine would make a missing mount point, as root, in the folder on the host.
void check_mount_point(const Spec& spec, const Mount& mount) {
  for (const Mount& other : spec.mounts) {
    if (other.target == mount.target)
      throw UsageError(
          fmt::format("--mount: {} is mounted already; choose another place", mount.target));
    const bool inside = is_within(mount.target, other.target);
    if (!inside && !is_within(other.target, mount.target)) continue;
    const Mount& outer = inside ? other : mount;
    const Path point =
        outer.source / Path((inside ? mount : other).target).lexically_relative(outer.target);
    if (!exists(status_of(point)) || !follow_links(point).links.empty()) {
      throw UsageError(fmt::format(
          "--mount: one mount lies in another, so {} must exist and be no link", point.string()));
    }
  }
}

}  // namespace

void add_workspace(Spec& spec, const Path& typed, const MountRules& guard, bool read_only) {
  const Path folder = guard.check(typed, "--workspace", !read_only);
  if (exists(status_of(folder)) && !is_directory(status_of(folder))) {
    throw UsageError(fmt::format("--workspace: {} is a file; name a folder", folder.string()));
  }
  spec.mounts.push_back({folder, kWorkspace, read_only, Mount::Role::workspace});
}

void add_mount(Spec& spec, std::string_view typed, const MountRules& guard, bool read_only) {
  const MountText parts = MountText::parse(typed);
  const bool writable = !read_only && !parts.read_only;
  const Mount mount{guard.check(parts.source, "--mount", writable), tidy(parts.target), !writable};
  if (!exists(status_of(mount.source))) {
    throw UsageError(
        fmt::format("--mount: {} does not exist; make it first", mount.source.string()));
  }
  if (belongs_to_sandbox(mount.target)) {
    throw UsageError(
        fmt::format("--mount: the sandbox needs {}; choose another place", mount.target));
  }
  check_mount_point(spec, mount);
  spec.mounts.push_back(mount);
}

Strings add_workspace_aliases(Spec& spec, const Path& typed) {
  const Mount workspace = *spec.workspace();
  Strings left_out;
  Strings places{workspace.source};
  // Past a link, ".." does not lead where the text says.
  if (follow_links(tidy(typed)).end == workspace.source) places.push_back(tidy(typed));
  for (const std::string& place : places) {
    if (spec.mounts_at(place) || has(left_out, place)) continue;
    const auto collides = [&](const Mount& other) {
      return is_within(place, other.target) || is_within(other.target, place);
    };
    if (covers_system_folder(place) || std::ranges::any_of(spec.mounts, collides)) {
      left_out.push_back(place);
    } else {
      spec.mounts.push_back({workspace.source, place, workspace.read_only, Mount::Role::alias});
    }
  }
  return left_out;
}

}  // namespace box::launcher
