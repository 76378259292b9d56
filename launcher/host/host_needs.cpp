#include "launcher/host/host_needs.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "launcher/mounts/host_paths.hpp"
#include "profiles/host_server.hpp"

namespace box::launcher {

bool HostSearch::is_untrusted(const Path& path) const {
  const Path real = resolve_on_host(path.parent_path()).end / path.filename();
  const auto holds = [&](const Path& folder) { return is_within(real, folder); };
  return std::ranges::any_of(open_folders, holds) ||
         (!start.empty() && !is_shared_folder(start) && !is_in_system_folder(real) && holds(start));
}

std::string text_of_plain_file(const Path& file) {
  return is_regular_file(status_of(file)) ? read_file(file).value_or("") : "";
}

std::vector<Path> entries_of(const Path& folder) {
  std::error_code unreadable;
  const std::filesystem::directory_iterator entries(folder, unreadable);
  return {begin(entries), end(entries)};
}

void HostNeeds::add(const Path& path) {
  if (exists(status_of(path))) paths.insert(tidy(path));
}

void HostNeeds::warn_of(const Path& file, const Path& folder) {
  const std::string warning = fmt::format(
      "{} leads to {}; if the server needs that, add {}", file.string(), folder.string(),
      shell_line({"--mount", folder.string() + ":" + folder.string()}));
  if (!has(warnings, warning)) warnings.push_back(warning);
}

bool is_in_system_folder(const Path& path) {
  return is_within(path, "/etc/alternatives") ||
         std::ranges::any_of(profiles::kSystemFolders,
                             [&](const char* folder) { return is_within(path, folder); });
}

}  // namespace box::launcher
