#include "clients/wrap/entry_mounts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/workspace.hpp"
#include "clients/wrap/entry_variables.hpp"
#include "clients/wrap/local_code.hpp"
#include "config/client_table.hpp"
#include "config/run_options.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "launcher/spec.hpp"
#include "profiles/host_server.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::clients {
namespace {

using config::kRun;
using profiles::ProjectAccess;

// Returns the names in a folder that programs on the host would obey, such as .git.
Strings obeyed_names_in(const Path& folder) {
  Strings names = sandbox::default_policy().workspace.protect;
  names.emplace_back(".git");
  const Path real = folder.empty() ? folder : follow_links(folder).end;
  std::erase_if(names, [&](const std::string& name) {
    return real.empty() || !exists(status_of(real / name)) ||
           !follow_links(real / name).links.empty();
  });
  return names;
}

// Throws a UsageError if the path is guarded.
void check_mountable(const Path& path, bool writable) {
  launcher::MountRules::for_this_user(false, config::user_settings_paths())
      .check(path, "its path", writable);
}

bool may_be_mounted(const Path& path, bool writable) {
  try {
    check_mountable(path, writable);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

// Returns the path with ~ for the home folder, which `run` understands on any machine.
std::string from_home(const std::string& path) {
  const Path home = tidy(home_folder());
  return is_within(path, home) ? "~" + path.substr(home.native().size()) : path;
}

std::string with_access(const std::string& place, bool writable) {
  return from_home(place) + (writable ? " (writable)" : " (read-only)");
}

}  // namespace

std::optional<std::string> EntryMounts::mount_value(const std::string& name,
                                                    const std::string& value, bool is_state) {
  for (const std::string scheme : {"sqlite:///", "file://"}) {
    if (!value.starts_with(scheme)) continue;
    mount_value(name, std::string(cut(value, '?').first.substr(scheme.size())));
    return value;
  }
  if (is_state && !value.empty() && value.find_first_of("/~${") != 0) {
    // The server would look for it beside its own code, which is read-only in a box.
    notes_.push_back(fmt::format(
        "its {} starts empty in the box's home; to use a file of yours, give {} its whole path",
        value, name));
    return Path(launcher::kDataHome) / Path(value).filename();
  }
  if (Strings items = paths_.split_list(value); !items.empty()) return mount_list(name, items);
  if (!paths_.is_path(name, value)) {
    if (paths_.may_be_path(name, value) && !names_secret(name))
      notes_.push_back(
          fmt::format("if {} is a path, add a --mount for it", name.empty() ? value : name));
    return std::nullopt;
  }
  const EntryPath path = paths_.locate(value);
  const auto status = status_of(path.real);
  // The host's /tmp has other programs' sockets, and the box has one of its own.
  if (path.real.parent_path() == follow_links("/tmp").end && !exists(status) &&
      path.real.has_extension() && !is_state && !is_database(path.real)) {
    notes_.push_back(fmt::format("its {} is in the box's own /tmp, and ends with it", path.typed));
  } else if (is_directory(status) || path.in_project == ".") {
    mounts_.push_back({path});
  } else if (!exists(status)) {
    const bool is_folder = !is_state && !is_database(path.typed) &&
                           (names_folder(name) || (name.empty() && !Path(value).has_extension()));
    is_folder ? mounts_.push_back({path}) : mount_folder_of(path);
  } else if (!is_regular_file(status)) {
    throw UsageError(fmt::format("it uses {}, which is a socket or a device", path.typed));
  } else if (is_state || is_database(path.real)) {
    mount_folder_of(path);
  } else {
    mounts_.push_back({.source = path, .writable = false, .is_folder = false});
  }
  return path.typed;
}

std::optional<std::string> EntryMounts::mount_list(const std::string& name, Strings items) {
  if (names_secret(name)) return std::nullopt;
  bool has_path = false;
  for (size_t at = 0; at < items.size(); at += 2) {
    // A list of places to search may name the system's folders, of which a box has its own.
    const auto holds_it = [&](const char* folder) { return is_within(items[at], folder); };
    if (std::ranges::any_of(profiles::kSystemFolders, holds_it)) continue;
    if (const auto typed = mount_value("", items[at])) {
      items[at] = *typed;
      has_path = true;
    }
  }
  return has_path ? std::optional(join(items, "")) : std::nullopt;
}

// A file's journal or its next version is written beside it.
void EntryMounts::mount_folder_of(const EntryPath& file) {
  const EntryPath folder = file.parent();
  if (!folder.real.empty() && !may_be_mounted(folder.real, true) &&
      may_be_mounted(file.real, true)) {
    throw UsageError(fmt::format(
        "it writes beside {}, in a folder that is guarded; move the file into a folder of its own",
        from_home(file.typed)));
  }
  const bool is_project = folder.in_project == "." ||
                          (!folder.real.empty() && folder.real == paths_.client().project());
  if (is_project && !paths_.named_folder()) {
    notes_.push_back(fmt::format(
        "it can write the whole project, as {} is there; move that into a folder of its own",
        file.typed));
  }
  mounts_.push_back({folder});
}

std::string EntryMounts::mount_script(const std::string& typed) {
  const size_t colon = typed.find(':', typed.rfind('.'));
  const EntryPath script = paths_.locate(typed.substr(0, colon));
  const Path project = package_folder_of(script.real);
  EntryPath folder = script.parent();
  while (!project.empty() && folder.real != project && folder.in_project != ".")
    folder = folder.parent();
  const bool is_alone = !folder.real.empty() && !may_be_mounted(folder.real, false);
  mounts_.push_back({is_alone ? script : folder, "", false, !is_alone});
  return script.typed + (colon == std::string::npos ? "" : typed.substr(colon));
}

// A volume belongs to the engine and to the image's user, so a folder of the user's stands in.
void EntryMounts::add_container_mount(const RunnerCommand::Mount& mount, const std::string& image) {
  if (!mount.is_volume) {
    mounts_.push_back({paths_.locate(mount.source), mount.target, mount.writable});
    return;
  }
  const Path folder = data_folder() / "volumes" / mount.source;
  mounts_.push_back({{from_home(folder), folder}, mount.target, mount.writable});
  if (exists(status_of(folder))) return;
  notes_.push_back(fmt::format(
      "its volume {} became an empty folder; to keep what is in it, run: docker cp \"$({})\":/v/. "
      "{}",
      mount.source, shell_line({"docker", "create", "-v", mount.source + ":/v", image, "true"}),
      shell_line({folder})));
}

void EntryMounts::use_working_folder() {
  const auto& folder = paths_.named_folder();
  if (!folder) return;
  if (folder->real.empty() || may_be_mounted(folder->real, true)) {
    working_folder_ = folder;
  } else {
    notes_.push_back(fmt::format(
        "it can't see its working folder {}, which is guarded; name a folder within that",
        folder->typed));
  }
}

// The workspace's guards are found at each start, and also hold where the container mounts it.
const EntryMounts::Mount* EntryMounts::container_workspace() const {
  const auto is_in_the_way = [](const Mount& mount) { return is_within(mount.target, kWorkspace); };
  for (const Mount& mount : mounts_) {
    if (mount.target.empty() || !mount.writable) continue;
    const bool needs_guards =
        mount.source.in_project == "." || !obeyed_names_in(mount.source.real).empty();
    if (needs_guards &&
        (tidy(mount.target) == kWorkspace || std::ranges::none_of(mounts_, is_in_the_way)))
      return &mount;
  }
  return nullptr;
}

EntryMounts::Workspace EntryMounts::choose_workspace(ProjectAccess access, bool is_known) const {
  if (working_folder_) return {.folder = working_folder_};
  const Path& project = paths_.client().project();
  std::vector<Mount> named;
  std::ranges::copy_if(mounts_, std::back_inserter(named),
                       [](const Mount& mount) { return mount.target.empty(); });
  for (const Mount& mount : named) {
    const EntryPath& path = mount.source;
    if (!mount.writable || (path.in_project != "." && (project.empty() || path.real != project)))
      continue;
    if (path.in_project && path.project_variable.empty())
      return {.follows_client = true, .is_project = true};
    return {.folder = path, .is_project = true};
  }
  const auto inner = std::ranges::find_if(
      named, [](const Mount& mount) { return mount.source.in_project.has_value(); });
  if (inner != named.end()) {
    // A folder that is missing in some projects can't be mounted, but a workspace is made.
    const bool is_unknown = project.empty() && inner->writable;
    const std::string& variable = inner->source.project_variable;
    if (is_unknown && !variable.empty()) return {.folder = inner->source};
    Workspace workspace{
        .follows_client = variable.empty(), .writable = is_unknown, .is_project = true};
    if (!variable.empty()) workspace.folder = EntryPath{variable, project, "."};
    return workspace;
  }
  // Only the workspace has a policy's full protection, so a repository is made that.
  for (const Mount& mount : named) {
    if (mount.writable && (is_known || !obeyed_names_in(mount.source.real).empty()))
      return {.folder = mount.source};
  }
  if (const Mount* mount = container_workspace()) return {.folder = mount->source};
  return {.follows_client = access != ProjectAccess::none,
          .writable = access == ProjectAccess::writable};
}

bool EntryMounts::is_covered(const Mount& mount, const Workspace& workspace) const {
  if (!mount.target.empty()) return false;
  const auto lies_in = [&](const EntryPath& folder) {
    return mount.source.real.empty() || folder.real.empty()
               ? is_within(mount.source.typed, folder.typed)
               : is_within(mount.source.real, folder.real);
  };
  const bool is_relative = mount.source.in_project && mount.source.project_variable.empty();
  const bool in_workspace = (workspace.is_project && mount.source.in_project) ||
                            (working_folder_ && is_relative) ||
                            (workspace.folder && lies_in(*workspace.folder));
  if (in_workspace && (workspace.writable || !mount.writable)) return true;
  return std::ranges::any_of(mounts_, [&](const Mount& other) {
    if (!lies_in(other.source) || (mount.writable && !other.writable)) return false;
    const bool is_same = other.source.typed == mount.source.typed ||
                         (!other.source.real.empty() && other.source.real == mount.source.real);
    return is_same ? &other < &mount || other.writable != mount.writable : other.is_folder;
  });
}

EntryMounts::Layout EntryMounts::lay_out(ProjectAccess access, bool is_known,
                                         bool writes_git) const {
  const Workspace workspace = choose_workspace(access, is_known);
  Layout layout{.has_project = workspace.is_project || workspace.follows_client};
  if (workspace.folder || workspace.follows_client) {
    workspace.folder ? layout.options.add(kRun.workspace, workspace.folder->typed)
                     : layout.options.add(kRun.workspace_from_client);
    if (!workspace.writable) layout.options.add(kRun.workspace_mode, "ro");
    if (workspace.writable)
      layout.written_workspace = workspace.folder ? workspace.folder->real : Path();
    layout.reach.push_back(with_access(workspace.folder ? workspace.folder->typed : "the project",
                                       workspace.writable));
  }
  for (const Mount& mount : mounts_) {
    if (is_covered(mount, workspace)) continue;
    const EntryPath& path = mount.source;
    if (path.real == follow_links("/tmp").end && mount.target.empty())
      throw UsageError("the box needs /tmp for itself; give the server a folder within it");
    std::string target = mount.target;
    if (target.empty() && path.in_project && workspace.is_project) {
      target = tidy(kWorkspace / *path.in_project);
    } else if (target.empty()) {
      // A variable's fallback may be a relative path, which a target can't be.
      target = contains(path.project_variable, ":-") && !path.real.empty() ? path.real.string()
                                                                           : path.typed;
    }
    const bool is_workspace = &mount == container_workspace();
    if (is_workspace && tidy(target) == kWorkspace) continue;
    const std::string mode = mount.writable ? "rw" : "ro";
    layout.options.add(kRun.mount, fmt::format("{}:{}:{}", path.typed, target, mode));
    if (is_workspace) continue;
    layout.reach.push_back(with_access(path.typed, mount.writable));
    if (!path.real.empty() && !exists(status_of(path.real))) {
      check_mountable(path.real, mount.writable);
      layout.missing_folders.push_back(path.real);
    }
    Strings guarded = mount.writable ? obeyed_names_in(path.real) : Strings();
    if (writes_git) std::erase(guarded, ".git");
    for (const std::string& name : guarded)
      layout.options.add(kRun.mount, fmt::format("{0}/{2}:{1}/{2}:ro", path.typed, target, name));
  }
  return layout;
}

}  // namespace box::clients
