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

bool is_view(const Mount& mount) {
  return mount.role == Mount::Role::workspace || mount.role == Mount::Role::alias;
}

// Returns true if `inner` shows just what `outer` would show in that place.
bool changes_only_mode(const Mount& inner, const Mount& outer) {
  return is_within(inner.target, outer.target) &&
         inner.source == tidy(outer.source / Path(inner.target).lexically_relative(outer.target));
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

std::string writable_folder(const Spec& spec, const std::string& typed) {
  const auto refuse = [&](std::string_view why) {
    return UsageError(fmt::format("--writable: '{}' {}", typed, why));
  };
  if (spec.server.kind == profiles::Server::Kind::host)
    throw refuse("is in no image, as a host:// server has none; use --mount SRC:DST:rw");
  if (!typed.starts_with('/') || !is_made_of(typed, "/._-+@ "))
    throw refuse("is not an absolute path of letters, digits and . _ - + @");
  std::string folder = tidy(typed);
  if (belongs_to_sandbox(folder))
    throw refuse("is the sandbox's own; name a folder within the image");
  if (spec.mount_holding(folder) != nullptr)
    throw refuse(
        "is a folder of yours, not of the image; use --workspace-mode rw, or :rw on its --mount");
  return folder;
}

void repeat_inner_mounts(Spec& spec) {
  const std::vector<Mount> given = spec.mounts;
  for (const Mount& inner : given) {
    const auto is_its_view = [&](const Mount& view) {
      return is_view(view) && changes_only_mode(inner, view);
    };
    if (inner.role != Mount::Role::extra || std::ranges::none_of(given, is_its_view)) continue;
    for (const Mount& view : given) {
      const std::string target = tidy(view.target / inner.source.lexically_relative(view.source));
      if (is_view(view) && !spec.mounts_at(target))
        spec.mounts.push_back({inner.source, target, inner.read_only});
    }
  }
}

Strings add_workspace_aliases(Spec& spec, const Path& typed) {
  const Mount workspace = *spec.workspace();
  Strings left_out;
  Strings places{workspace.source};
  // Past a link, ".." does not lead where the text says.
  if (follow_links(tidy(typed)).end == workspace.source) places.push_back(tidy(typed));
  for (const std::string& place : places) {
    if (spec.mounts_at(place) || spec.shows(place) || has(left_out, place)) continue;
    const Mount alias{workspace.source, place, workspace.read_only, Mount::Role::alias};
    const auto collides = [&](const Mount& other) {
      return is_within(place, other.target) ||
             (is_within(other.target, place) && !changes_only_mode(other, alias));
    };
    if (covers_system_folder(place) || std::ranges::any_of(spec.mounts, collides)) {
      left_out.push_back(place);
    } else {
      spec.mounts.push_back(alias);
    }
  }
  return left_out;
}

}  // namespace box::launcher
