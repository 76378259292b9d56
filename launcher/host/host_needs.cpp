#include "launcher/host/host_needs.hpp"

#include <algorithm>

#include "launcher/mounts/host_paths.hpp"
#include "profiles/host_server.hpp"

namespace box::launcher {

bool HostSearch::is_untrusted(const Path& path) const {
  const Path real = resolve_on_host(path.parent_path()).end / path.filename();
  const auto holds = [&](const Path& folder) {
    return !folder.empty() && !is_shared_folder(folder) &&
           (is_within(real, folder) || is_within(path, folder));
  };
  return !is_in_system_folder(path) && (holds(workspace) || holds(start));
}

void HostNeeds::add(const Path& path) {
  if (exists(status_of(path))) paths.insert(tidy(path));
}

bool is_in_system_folder(const Path& path) {
  return is_within(path, "/etc/alternatives") ||
         std::ranges::any_of(profiles::kSystemFolders,
                             [&](const char* folder) { return is_within(path, folder); });
}

}  // namespace box::launcher
