#include "config/client_table.hpp"

#include <algorithm>
#include <array>

#include "base/os/paths.hpp"
#include "config/options.hpp"

namespace box::config {
namespace {

constexpr std::array kClients{
    Client{"claude-code", "mcpServers", ".claude.json", ".mcp.json", ".claude"},
    Client{"claude-desktop", "mcpServers", ".config/Claude/claude_desktop_config.json", ""},
    Client{"cursor", "mcpServers", ".cursor/mcp.json", ".cursor/mcp.json"},
    Client{"vscode", "servers", ".config/Code/User/mcp.json", ".vscode/mcp.json", ".github/hooks"},
    Client{"codex", "mcp_servers", ".codex/config.toml", "", ".codex .agents"},
    Client{"gemini", "mcpServers", ".gemini/settings.json", "", ".gemini .agents"},
    Client{"openclaw", "mcp.servers", ".openclaw/openclaw.json", "", ".openclaw"},
    Client{"windsurf", "mcpServers", ".codeium/windsurf/mcp_config.json", "", ".windsurf .devin"},
    Client{"zed", "context_servers", ".config/zed/settings.json", "", ".zed"},
    // Clients with no section come last. `config` and `wrap` don't know their entries' shape.
    Client{"opencode", "", ".config/opencode/opencode.json", "opencode.json",
           "opencode.jsonc .opencode"},
};

}  // namespace

std::span<const Client> supported_clients() {
  return {kClients.begin(), std::ranges::find(kClients, "", &Client::section)};
}

Strings project_settings_names() {
  Strings names;
  for (const Client& client : kClients) {
    Strings own = split(client.more_project_paths, ' ');
    own.emplace(own.begin(), cut(client.project_file, '/').first);
    for (const std::string& name : own) {
      if (!name.empty() && !has(names, name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<Path> user_settings_paths() {
  std::vector<Path> paths;
  for (Client client : kClients) {
    client.project_file = "";
    for (const Path& file : client.files()) paths.push_back(file);
  }
  for (const std::string& name : project_settings_names()) paths.push_back(home_folder() / name);
  return paths;
}

const Client& client_named(std::string_view name) {
  return find_named(supported_clients(), name, "--client: unknown client");
}

std::vector<Path> Client::files() const {
  std::vector<Path> paths{home_folder() / user_file};
  constexpr std::string_view kSettings = ".config/";
  if (user_file.starts_with(kSettings)) {
    for (const Path& folder :
         {settings_folder().parent_path(), home_folder() / "Library/Application Support",
          Path(environment("APPDATA"))}) {
      if (folder.is_absolute()) paths.push_back(folder / user_file.substr(kSettings.size()));
    }
  }
  if (!project_file.empty()) paths.push_back(std::filesystem::absolute(project_file));
  return paths;
}

Path project_folder_of(const Path& file) {
  for (const Client& client : supported_clients()) {
    const std::string& name = file.native();
    if (client.project_file.empty() || !name.ends_with("/" + std::string(client.project_file)))
      continue;
    Path folder = tidy(name.substr(0, name.size() - client.project_file.size()));
    if (folder != tidy(home_folder())) return folder;
  }
  return {};
}

}  // namespace box::config
