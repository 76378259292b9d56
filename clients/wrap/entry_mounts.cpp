#include "clients/wrap/entry_mounts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "config/run_options.hpp"
#include "sandbox/plan/policies.hpp"

namespace box::clients {
namespace {

using config::kRun;

// Returns the name in a leading ${...}, or "" if there is none.
std::string variable_in(std::string_view path) {
  return std::string(path.starts_with("${") ? cut(path.substr(2), '}').first : "");
}

bool means_home(const std::string& variable) {
  return has({"HOME", "userHome", "env:HOME"}, variable);
}

bool means_project(const std::string& variable) {
  return has({"workspaceFolder", "workspaceRoot", "PWD", "CLAUDE_PROJECT_DIR"}, variable);
}

bool is_database(const Path& path) {
  return has({".db", ".sqlite", ".sqlite3", ".duckdb"}, lower(path.extension().native()));
}

// Returns true if a flag's or variable's name ends in one of these words.
bool is_called(const std::string& name, const Strings& endings) {
  return has(endings, lower(name.substr(name.find_last_of("-_") + 1)));
}

bool names_folder(const std::string& name) {
  return is_called(name, {"dir", "directory", "folder", "root", "repository", "repo", "workspace"});
}

// Guards the files now in a writable folder that programs on the host would obey, such as .git.
void add_guards(config::Options& options, const Path& real, const std::string& source,
                const std::string& target) {
  Strings names = sandbox::default_policy().workspace.protect;
  names.emplace_back(".git");
  for (const std::string& name : names) {
    if (!real.empty() && exists(status_of(real / name)) && follow_links(real / name).links.empty())
      options.add(kRun.mount, fmt::format("{0}/{2}:{1}/{2}:ro", source, target, name));
  }
}

}  // namespace

EntryMounts::EntryMounts(const std::string& folder, Path project)
    : project_(std::move(project)), folder_(project_) {
  if (!folder.empty())
    folder_ = folder.starts_with('/') || !project_.empty() ? expanded(absolute(folder)) : "";
  if (project_.empty()) project_ = folder_;
}

std::string EntryMounts::absolute(const std::string& typed) const {
  if (typed.starts_with("${")) return typed;
  if (typed.starts_with('/') || typed.starts_with('~')) return tidy(user_path(typed, "its path"));
  if (folder_.empty())
    throw UsageError(
        fmt::format("its path {} starts wherever the client does; write it out", typed));
  return tidy(folder_ / typed);
}

// Returns "" if the path has a variable that only the client can expand.
std::string EntryMounts::expanded(const std::string& path) const {
  const std::string variable = variable_in(path);
  const Path start = means_home(variable)      ? home_folder()
                     : means_project(variable) ? project_
                                               : Path();
  const std::string whole =
      variable.empty() ? path : start.string() + std::string(cut(path, '}').second);
  return (!variable.empty() && start.empty()) || contains(whole, "${") ? "" : tidy(whole);
}

std::string EntryMounts::mount_argument(const std::string& argument, const std::string& before) {
  const bool is_flag = argument.starts_with('-');
  if (is_flag && !contains(argument, "=")) return argument;
  const size_t start = is_flag ? argument.find('=') + 1 : 0;
  const std::string name = is_flag ? argument.substr(0, start - 1)
                           : before.starts_with('-') && !contains(before, "=") ? before
                                                                               : "";
  const std::string value = argument.substr(start);
  const auto path = mount_value(name, value, false);
  if (!path && value.starts_with("${"))
    notes_.push_back(fmt::format("if {} is a path, add a --mount for it", value));
  return path ? argument.substr(0, start) + *path : argument;
}

bool EntryMounts::is_path(const std::string& name, const std::string& value) const {
  const std::string variable = variable_in(value);
  if (!variable.empty()) return means_home(variable) || means_project(variable);
  if (value.empty() || contains(value, "://")) return false;
  if (has({"~", ".", ".."}, cut(value, '/').first) || is_database(value) ||
      is_called(name, {"dir", "directory", "folder", "file"}))
    return true;
  const Path whole = folder_ / value;
  if (!whole.is_absolute()) return false;
  // A flag's plain word, as in "--mode test", may be a folder's name by chance.
  const bool may_be = name.empty() || names_folder(name) || is_called(name, {"path"}) ||
                      value.find_first_of("/.") != std::string::npos;
  // A path whose folder is missing is more likely "/api/v1", or a secret that starts with a slash.
  return may_be &&
         (exists(status_of(whole)) || (contains(value, "/") && whole.parent_path() != "/" &&
                                       is_directory(status_of(whole.parent_path()))));
}

std::optional<std::string> EntryMounts::mount_value(const std::string& name,
                                                    const std::string& value, bool is_state) {
  for (const std::string scheme : {"sqlite:///", "file://"}) {
    if (!value.starts_with(scheme + "/")) continue;
    mount_value(name, std::string(cut(value, '?').first.substr(scheme.size())), false);
    return value;
  }
  if (!is_path(name, value)) return std::nullopt;
  const std::string path = absolute(value);
  const Path real = expanded(path);
  const std::string parent = path.substr(0, path.rfind('/'));
  const auto status = status_of(real);
  if (is_directory(status)) {
    mounts_.push_back({.source = path, .is_folder = true});
  } else if (!exists(status)) {
    const bool is_folder = !is_state && (!contains(path, "/") || names_folder(name) ||
                                         (name.empty() && !Path(path).has_extension()));
    mounts_.push_back({.source = is_folder ? path : parent, .is_folder = true});
  } else if (!is_regular_file(status)) {
    throw UsageError(fmt::format("it uses {}, which is a socket or a device", path));
  } else if (is_state || is_database(real)) {
    // Its journal or its next version is written beside it.
    mounts_.push_back({.source = parent, .is_folder = true});
  } else {
    mounts_.push_back({.source = path, .writable = false});
    notes_.push_back(fmt::format("it can read {}, and not write it", path));
  }
  return path;
}

void EntryMounts::add_mount(const std::string& typed) {
  const size_t colon = typed.rfind(":/");
  if (colon == std::string::npos)
    throw UsageError(fmt::format("its mount {} has no absolute target", typed));
  mounts_.push_back({absolute(typed.substr(0, colon)),
                     typed.substr(colon + 1, typed.size() - colon - 4), typed.ends_with(":rw")});
}

// Returns the mounts without repeats, and without those that lie within another mounted folder.
std::vector<EntryMounts::Mount> EntryMounts::distinct() const {
  const auto place = [&](const Mount& mount) {
    return expanded(mount.source).empty() ? mount.source : expanded(mount.source);
  };
  std::vector<Mount> kept;
  for (const Mount& mount : mounts_) {
    const auto includes = [&](const Mount& other) {
      const bool same = place(other) == place(mount);
      return mount.target.empty() &&
             (same ? &other < &mount : other.is_folder && is_within(place(mount), place(other)));
    };
    if (std::none_of(mounts_.begin(), mounts_.end(), includes)) kept.push_back(mount);
  }
  return kept;
}

std::string EntryMounts::workspace() const {
  for (const Mount& mount : distinct()) {
    if (mount.is_folder) return expanded(mount.source);
  }
  return "";
}

config::Options EntryMounts::as_options(bool expands) const {
  config::Options options;
  bool has_workspace = false;
  for (const Mount& mount : distinct()) {
    const bool is_workspace = mount.is_folder && !std::exchange(has_workspace, true);
    const std::string source = expands ? expanded(mount.source) : mount.source;
    if (source.empty()) continue;
    if (is_workspace) {
      options.add(kRun.workspace, source);
      continue;
    }
    const std::string target = mount.target.empty() ? source : mount.target;
    options.add(kRun.mount, fmt::format("{}:{}:{}", source, target, mount.writable ? "rw" : "ro"));
    if (mount.writable)
      add_guards(options, follow_links(expanded(mount.source)).end, source, target);
  }
  return options;
}

}  // namespace box::clients
