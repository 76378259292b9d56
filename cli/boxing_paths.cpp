#include "cli/boxing_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/paths.hpp"

namespace box::cli {
namespace {

namespace fs = std::filesystem;

// The name in a leading ${...}; empty if there is none.
std::string variable_in(std::string_view path) {
  return std::string(path.starts_with("${") ? cut(path.substr(2), '}').first : "");
}

bool means_home(const std::string& variable) {
  return has({"HOME", "userHome", "env:HOME"}, variable);
}

bool means_project(const std::string& variable) {
  return has({"workspaceFolder", "workspaceRoot", "PWD", "CLAUDE_PROJECT_DIR"}, variable);
}

}  // namespace

BoxingPaths::BoxingPaths(const std::string& folder, Path project)
    : project_(std::move(project)), folder_(project_) {
  if (!folder.empty())
    folder_ = folder.starts_with('/') || !project_.empty() ? expanded(absolute(folder)) : "";
  if (project_.empty()) project_ = folder_;
}

std::string BoxingPaths::absolute(const std::string& typed) const {
  if (typed.starts_with("${")) return typed;
  if (typed.starts_with('/') || typed.starts_with('~')) return tidy(user_path(typed, "its path"));
  if (folder_.empty())
    throw UsageError(
        fmt::format("its path {} starts wherever the client does; write it out", typed));
  return tidy(folder_ / typed);
}

// Empty if only the client can say.
std::string BoxingPaths::expanded(const std::string& path) const {
  const std::string variable = variable_in(path);
  const Path start = means_home(variable)      ? home_folder()
                     : means_project(variable) ? project_
                                               : Path();
  const std::string whole =
      variable.empty() ? path : start.string() + std::string(cut(path, '}').second);
  return (!variable.empty() && start.empty()) || contains(whole, "${") ? "" : tidy(whole);
}

std::string BoxingPaths::take_argument(const std::string& argument) {
  const size_t start = argument.starts_with('-') ? argument.find('=') + 1 : 0;
  const std::string value = argument.substr(start);
  const auto path = take_variable(value, false, false);
  if (!path && value.starts_with("${"))
    notes_.push_back(fmt::format("if {} is a path, add a --mount for it", value));
  return path ? argument.substr(0, start) + *path : argument;
}

std::optional<std::string> BoxingPaths::take_variable(const std::string& value, bool is_state,
                                                      bool is_credential) {
  const std::string variable = variable_in(value);
  const std::string first(cut(value, '/').first);
  std::error_code ignored;
  const bool is_near = !folder_.empty() && value.find_first_of("/.") != std::string::npos &&
                       fs::exists(folder_ / value, ignored);
  if (!(value.starts_with('/') || has({"~", ".", ".."}, first) || means_home(variable) ||
        means_project(variable) || is_near))
    return std::nullopt;
  const std::string path = absolute(value);
  const Path real = expanded(path);
  const std::string parent = path.substr(0, path.rfind('/'));
  if (real.empty() || fs::is_directory(real, ignored)) {
    const bool is_file = real.empty() && contains(path, "/") && Path(path).has_extension();
    mounts_.push_back({.source = is_file ? parent : path, .is_folder = true});
    return path;
  }
  const bool exists = fs::exists(real, ignored);
  // Such as "/api/v1", or a secret that starts with a slash.
  if (!exists && value.starts_with('/') &&
      (real.parent_path() == "/" || !fs::is_directory(real.parent_path(), ignored)))
    return std::nullopt;
  if (exists && !fs::is_regular_file(real, ignored))
    throw UsageError(fmt::format("it uses {}, which is a socket or a device", path));
  // A database has its journal beside it, and a file that is missing is yet to be made.
  const std::string ending = lower(real.extension().string());
  if (!exists || is_state || has({".db", ".sqlite", ".sqlite3", ".duckdb"}, ending)) {
    mounts_.push_back(
        {.source = ending.empty() && !exists && mounts_.empty() && !is_state ? path : parent,
         .is_folder = true});
  } else {
    mounts_.push_back({.source = path, .writable = false});
    if (!is_credential)
      notes_.push_back(fmt::format(
          "{} is read-only in the box; end its --mount in :rw if that is too little", path));
  }
  return path;
}

void BoxingPaths::take_mount(const std::string& typed) {
  const size_t colon = typed.rfind(":/");
  if (colon == std::string::npos)
    throw UsageError(fmt::format("its mount {} has no absolute target", typed));
  mounts_.push_back({absolute(typed.substr(0, colon)),
                     typed.substr(colon + 1, typed.size() - colon - 4), typed.ends_with(":rw")});
}

// Less those that lie in another folder.
std::vector<BoxingPaths::Mount> BoxingPaths::distinct() const {
  const auto place = [&](const Mount& mount) {
    return expanded(mount.source).empty() ? mount.source : expanded(mount.source);
  };
  std::vector<Mount> kept;
  for (const Mount& mount : mounts_) {
    const auto covers = [&](const Mount& other) {
      const bool same = place(other) == place(mount);
      return mount.target.empty() &&
             (same ? &other < &mount : other.is_folder && is_within(place(mount), place(other)));
    };
    if (std::none_of(mounts_.begin(), mounts_.end(), covers)) kept.push_back(mount);
  }
  return kept;
}

std::string BoxingPaths::workspace() const {
  for (const Mount& mount : distinct()) {
    if (mount.is_folder) return expanded(mount.source);
  }
  return "";
}

Words BoxingPaths::as_options(bool expands) const {
  Words options;
  bool has_workspace = false;
  for (const Mount& mount : distinct()) {
    const bool is_workspace = mount.is_folder && !std::exchange(has_workspace, true);
    const std::string source = expands ? expanded(mount.source) : mount.source;
    if (source.empty()) continue;
    const std::string whole =
        fmt::format("{}:{}:{}", source, mount.target.empty() ? source : mount.target,
                    mount.writable ? "rw" : "ro");
    append(options, is_workspace ? Words{"--workspace", source} : Words{"--mount", whole});
  }
  return options;
}

}  // namespace box::cli
