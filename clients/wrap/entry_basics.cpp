#include "clients/wrap/entry_basics.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/os/paths.hpp"
#include "base/os/programs.hpp"
#include "config/options.hpp"

namespace box::clients {

std::string sandbox_name(std::string_view entry_name) {
  std::string name;
  for (const char c : entry_name.substr(0, config::kLongestName))
    name += is_made_of({&c, 1}, "._") ? c : '-';
  const size_t first = name.find_first_not_of("._-");
  return first == std::string::npos ? "server" : name.substr(first);
}

ClientVariables variables_for(const ClientEntry& entry, const Path& file) {
  const Path project = config::project_folder_of(file);
  // Claude Code's own file lists some entries under their project's folder.
  const bool is_listed = entry.key_path.size() > 1 && entry.key_path[0] == "projects";
  return {file, is_listed ? Path(entry.key_path[1]) : project, !project.empty()};
}

void make_portable(ClientEntry& entry) {
  const auto on_path = find_program("mcp-box");
  if (on_path && has(split(environment("PATH"), ':'), on_path->parent_path().native()) &&
      follow_links(*on_path).end == own_executable())
    entry.command = "mcp-box";
  const Variables defaults{{"XDG_RUNTIME_DIR", fmt::format("/run/user/{}", ::getuid())},
                           {"XDG_CONFIG_HOME", home_folder() / ".config"},
                           {"XDG_STATE_HOME", home_folder() / ".local/state"}};
  for (const auto& [name, value] : defaults) {
    if (entry.env.contains(name) && entry.env[name] == value) entry.env.erase(name);
  }
}

}  // namespace box::clients
