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

// The packages of such a repository import each other through links.
bool is_monorepo(const Path& folder) {
  return has_any_of(folder, {"pnpm-workspace.yaml"}) ||
         (has_any_of(folder, {"node_modules"}) &&
          contains(text_of_plain_file(folder / "package.json"), "\"workspaces\"")) ||
         (has_any_of(folder, {"uv.lock"}) &&
          contains(text_of_plain_file(folder / "pyproject.toml"), "[tool.uv.workspace]"));
}

// Returns true for a folder such as ~/src, though it may have a stray package.json.
bool holds_repositories(const Path& folder) {
  return !has_any_of(folder, {".git"}) &&
         std::ranges::any_of(entries_of(folder),
                             [](const Path& entry) { return has_any_of(entry, {".git"}); });
}

bool may_be_mounted(const Path& folder, const MountRules& rules) {
  try {
    return !is_shared_folder(rules.check(folder, "", false));
  } catch (const UsageError&) {
    return false;
  }
}

// Returns the folders that could hold all of the code, the likeliest first.
std::vector<Path> code_folders(const Path& folder, const HostSearch& search) {
  std::vector<Path> folders;
  for (Path above = folder; !is_shared_folder(above); above = above.parent_path()) {
    // An installed package needs the others that were installed with it, and no more.
    if (above.filename() == "node_modules") folders = {above};
    if (folders.empty() && is_monorepo(above)) folders = {above};
  }
  Path project = project_around(folder);
  // Otherwise a server could get the project above by removing the files that mark its own.
  for (const Path& open : search.open_folders) {
    if (is_within(folder, open) && (project.empty() || !is_within(project, open))) project = open;
  }
  for (const Path& each : {project, folder}) {
    if (!each.empty() && !is_shared_folder(each) && !holds_repositories(each))
      folders.push_back(each);
  }
  // pnpm keeps its global programs beside the store that all projects share.
  if (has_any_of(folder, {"store"}) && has_any_of(folder, {"global"}))
    folders = {folder / "global"};
  return folders;
}

// `npm link` and `file:` dependencies are links that lead out of the project.
void add_linked_packages(const Path& libraries, const Path& root, const HostSearch& search,
                         HostNeeds& needs) {
  for (const Path& entry : entries_of(libraries)) {
    const bool is_link = is_symlink(link_status_of(entry));
    if (!is_link && entry.filename().native().starts_with('@'))
      add_linked_packages(entry, root, search, needs);
    const Path target = is_link ? resolve_on_host(entry).end : Path();
    if (target.empty() || !is_project(target) || is_within(target, root) ||
        is_within(target, libraries.parent_path()))
      continue;
    if (search.is_untrusted(entry) || !may_be_mounted(target, search.rules)) {
      needs.warn_of(entry, target);
    } else {
      needs.add(target);
    }
  }
}

// Node looks for its libraries in every folder above the script, and for the nearest package.json.
void add_node_libraries(const Path& folder, const Path& root, const HostSearch& search,
                        HostNeeds& needs) {
  bool has_manifest = false;
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    const Path libraries = resolve_on_host(above / "node_modules").end;
    if (libraries.filename() == "node_modules") {
      needs.add(libraries);
      needs.add(above / "node_modules");
      add_linked_packages(libraries, root, search, needs);
    } else if (!libraries.empty()) {
      needs.warn_of(above / "node_modules", libraries);
    }
    if (has_manifest || is_shared_folder(above) ||
        !is_regular_file(link_status_of(above / "package.json")))
      continue;
    has_manifest = true;
    if (!is_within(above, root)) needs.add(above / "package.json");
  }
}

}  // namespace

bool is_script_name(const Path& path) {
  return has({".cjs", ".cts", ".dll", ".go", ".jar", ".js", ".mjs", ".mts", ".php", ".pl", ".py",
              ".pyz", ".rb", ".sh", ".ts", ".tsx"},
             path.extension().native());
}

bool is_project(const Path& folder) {
  return has_any_of(folder,
                    {"package.json", "pyproject.toml", "setup.py", "requirements.txt", "deno.json",
                     "deno.jsonc", "Gemfile", "composer.json", "go.mod", "Cargo.toml", ".git"});
}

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
  const std::vector<Path> folders = code_folders(folder, search);
  const auto found = std::ranges::find_if(
      folders, [&](const Path& each) { return may_be_mounted(each, search.rules); });
  const Path root = found != folders.end() ? *found : real;
  if (is_shared_folder(root)) return real;
  needs.add(root);
  // These are named too, so that they are protected where the root is a writable workspace.
  needs.add(real);
  const bool uses_node =
      has({".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx"}, real.extension().native()) ||
      has_any_of(root, {"package.json"});
  if (uses_node) add_node_libraries(folder, root, search, needs);
  return real;
}

}  // namespace box::launcher
