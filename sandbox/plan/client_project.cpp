#include "sandbox/plan/client_project.hpp"

#include "base/error.hpp"
#include "base/os/paths.hpp"
#include "base/workspace.hpp"
#include "config/client_table.hpp"
#include "launcher/mounts/host_paths.hpp"
#include "launcher/mounts/mount_rules.hpp"

namespace box::sandbox {
namespace {

using config::kRun;

// A desktop client starts its servers wherever it was started itself, or in its own installation.
bool is_no_project(const Path& folder) {
  const bool is_source = is_within(folder, "/usr/src") || is_within(folder, "/usr/local/src");
  return (is_within(folder, "/usr") && !is_source) || is_within(folder, "/snap") ||
         is_within(folder, "/dev") || contains(folder.native(), ".app/Contents") ||
         exists(status_of(folder / "chrome-sandbox")) || launcher::is_shared_folder(folder);
}

// A hidden folder of the home holds a tool's own files, except where a client keeps work trees
// there.
Path working_project() {
  std::error_code no_working_folder;
  Path folder = std::filesystem::current_path(no_working_folder);
  const std::string in_home =
      folder.lexically_relative(launcher::resolve_on_host(home_folder()).end);
  const bool is_hidden = (in_home.starts_with('.') && !in_home.starts_with("..")) ||
                         in_home.starts_with("Library/Application Support/");
  return is_hidden && !contains(in_home, "/worktrees/") && !contains(in_home, kWorkspace) ? Path()
                                                                                          : folder;
}

}  // namespace

Path client_project(const Path& root) {
  // --unsafe-mount is consent to a folder that the user named, not to whichever comes up.
  const auto rules = launcher::MountRules::for_this_user(false, config::user_settings_paths());
  // The first variable is Claude Code's. The second is Cursor's, which lists a window's folders.
  for (const Path& folder :
       {Path(environment("CLAUDE_PROJECT_DIR")),
        Path(cut(environment("WORKSPACE_FOLDER_PATHS"), ',').first), working_project(), root}) {
    try {
      if (folder.is_absolute() && is_directory(status_of(folder)) &&
          !is_no_project(rules.check(folder, "", true)))
        return folder;
    } catch (const UsageError&) {
      // It is guarded.
    }
  }
  return {};
}

Path named_workspace(const config::Invocation& invocation) {
  const config::Options& options = invocation.options;
  if (!options.has(kRun.workspace_from_client)) return options.path(kRun.workspace).value_or("");
  if (invocation.asks_for(kRun.workspace) && invocation.asks_for(kRun.workspace_from_client))
    throw UsageError("--workspace-from-client: -w names the workspace too; keep one of them");
  // A server's own key goes before a project's default.
  return invocation.asks_for(kRun.workspace) ? *options.path(kRun.workspace)
                                             : client_project(invocation.client_root);
}

}  // namespace box::sandbox
