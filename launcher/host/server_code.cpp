#include "launcher/host/server_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "launcher/mounts/host_paths.hpp"

namespace box::launcher {
namespace {

bool has_any_of(const Path& folder, const Strings& names) {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return exists(status_of(folder / name)); });
}

bool is_project(const Path& folder) {
  return has_any_of(folder,
                    {"package.json", "pyproject.toml", "setup.py", "requirements.txt", "deno.json",
                     "deno.jsonc", "Gemfile", "composer.json", "go.mod", "Cargo.toml", ".git"});
}

// The packages of such a repository import each other through links.
bool is_monorepo(const Path& folder) {
  return has_any_of(folder, {"pnpm-workspace.yaml"}) ||
         (has_any_of(folder, {"node_modules"}) &&
          contains(read_file(folder / "package.json").value_or(""), "\"workspaces\"")) ||
         (has_any_of(folder, {"uv.lock"}) &&
          contains(read_file(folder / "pyproject.toml").value_or(""), "[tool.uv.workspace]"));
}

bool holds_projects(const Path& folder) {
  std::error_code unreadable;
  return std::ranges::any_of(std::filesystem::directory_iterator(folder, unreadable),
                             [](const Path& entry) { return exists(status_of(entry / ".git")); });
}

bool may_be_mounted(const Path& folder, const MountRules& rules) {
  try {
    return !is_shared_folder(rules.check(folder, "", false));
  } catch (const UsageError&) {
    return false;
  }
}

// Returns the folders that could hold all of the code, the likeliest first.
std::vector<Path> code_folders(const Path& folder) {
  std::vector<Path> folders;
  const Path project = project_around(folder);
  for (Path above = folder; !is_shared_folder(above); above = above.parent_path()) {
    // An installed package needs the others that were installed with it, and no more.
    if (above.filename() == "node_modules") folders = {above};
    if (folders.empty() && is_monorepo(above)) folders = {above};
  }
  if (!project.empty()) folders.push_back(project);
  if (!is_shared_folder(folder) && !holds_projects(folder)) folders.push_back(folder);
  return folders;
}

}  // namespace

Path project_around(const Path& folder) {
  for (Path above = folder; above.is_absolute() && !is_shared_folder(above);
       above = above.parent_path()) {
    if (is_project(above)) return above;
  }
  return {};
}

Path add_code(const Path& path, const HostSearch& search, HostNeeds& needs) {
  const ResolvedPath resolved = follow_links(path);
  const Path& real = resolved.end;
  if (is_in_system_folder(real)) return real;
  for (const Path& link : resolved.links) {
    if (!search.is_untrusted(link) || search.is_untrusted(real)) continue;
    throw UsageError(
        fmt::format("host://: the link {} leads out of the project, and a server could have made "
                    "it. If you mean {}, name that",
                    link.string(), real.string()));
  }
  const Path folder = is_directory(status_of(real)) ? real : real.parent_path();
  const std::vector<Path> folders = code_folders(folder);
  const auto found = std::ranges::find_if(
      folders, [&](const Path& each) { return may_be_mounted(each, search.rules); });
  const Path root = found != folders.end() ? *found : real;
  if (is_shared_folder(root)) return real;
  needs.add(root);
  // These are named too, so that they are protected where the root is a writable workspace.
  needs.add(real);
  // Node looks for its libraries in every folder above the script.
  const bool uses_node =
      has({".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx"}, real.extension().native()) ||
      has_any_of(root, {"package.json"});
  for (Path above = folder; uses_node && above.has_relative_path(); above = above.parent_path()) {
    const Path libraries = above / "node_modules";
    if (!is_symlink(link_status_of(libraries)) ||
        resolve_on_host(libraries).end.filename() == "node_modules")
      needs.add(libraries);
  }
  return real;
}

}  // namespace box::launcher
