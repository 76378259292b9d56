#include "config/client_table.hpp"

#include <algorithm>
#include <array>

#include "base/os/paths.hpp"
#include "config/options.hpp"

namespace box::config {
namespace {

constexpr std::array kClients{
    Client{.name = "claude-code",
           .section = "mcpServers",
           .user_file = ".claude.json",
           .moved_user_files = "$CLAUDE_CONFIG_DIR/.claude.json",
           .project_file = ".mcp.json",
           .project_settings = ".mcp.json .claude"},
    Client{.name = "claude-desktop",
           .section = "mcpServers",
           .user_file = ".config/Claude/claude_desktop_config.json"},
    Client{.name = "cursor",
           .section = "mcpServers",
           .user_file = ".cursor/mcp.json",
           .project_file = ".cursor/mcp.json",
           .project_settings = ".cursor"},
    Client{.name = "vscode",
           .format = Client::Format::vscode,
           .section = "servers",
           .user_file = ".config/Code/User/mcp.json",
           .project_file = ".vscode/mcp.json",
           .project_settings = ".vscode .github/hooks"},
    Client{.name = "codex",
           .format = Client::Format::codex,
           .section = "mcp_servers",
           .user_file = ".codex/config.toml",
           .moved_user_files = "$CODEX_HOME/config.toml",
           .project_file = ".codex/config.toml",
           .project_settings = ".codex .agents"},
    Client{.name = "gemini",
           .section = "mcpServers",
           .user_file = ".gemini/settings.json",
           .moved_user_files = "$GEMINI_CLI_HOME/.gemini/settings.json",
           .project_file = ".gemini/settings.json",
           .project_settings = ".gemini .agents"},
    Client{.name = "openclaw",
           .section = "mcp.servers",
           .user_file = ".openclaw/openclaw.json",
           .moved_user_files = "$OPENCLAW_CONFIG_PATH $OPENCLAW_STATE_DIR/openclaw.json",
           .project_settings = ".openclaw"},
    Client{.name = "windsurf",
           .section = "mcpServers",
           .user_file = ".codeium/windsurf/mcp_config.json",
           .project_settings = ".windsurf .devin"},
    Client{.name = "zed",
           .section = "context_servers",
           .user_file = ".config/zed/settings.json",
           .project_file = ".zed/settings.json",
           .project_settings = ".zed"},
    Client{.name = "opencode",
           .format = Client::Format::opencode,
           .section = "mcp",
           .user_file = ".config/opencode/opencode.json",
           .more_user_files =
               ".config/opencode/opencode.jsonc .config/opencode/config.json "
               ".opencode/opencode.json .opencode/opencode.jsonc $OPENCODE_CONFIG "
               "$OPENCODE_CONFIG_DIR/opencode.json $OPENCODE_CONFIG_DIR/opencode.jsonc",
           .project_file = "opencode.json",
           .more_project_files = "opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc",
           .project_settings = "opencode.json opencode.jsonc .opencode"},
    Client{.name = "copilot",
           .format = Client::Format::copilot,
           .section = "mcpServers",
           .user_file = ".copilot/mcp-config.json",
           .moved_user_files = "$COPILOT_HOME/mcp-config.json",
           .project_file = ".github/mcp.json",
           .more_project_files = ".mcp.json",
           .project_settings = ".mcp.json .github/mcp.json .github/lsp.json .github/hooks "
                               ".github/copilot .github/agents .github/extensions"},
    Client{.name = "cline",
           .section = "mcpServers",
           .user_file = ".cline/data/settings/cline_mcp_settings.json",
           .moved_user_files =
               "$CLINE_MCP_SETTINGS_PATH $CLINE_DATA_DIR/settings/cline_mcp_settings.json "
               "$CLINE_DIR/data/settings/cline_mcp_settings.json",
           .more_user_files = ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/"
                              "cline_mcp_settings.json",
           .project_settings = ".cline .clinerules"},
    Client{.name = "kiro",
           .section = "mcpServers",
           .user_file = ".kiro/settings/mcp.json",
           // Only some of Kiro's programs obey this variable.
           .more_user_files = "$KIRO_HOME/settings/mcp.json",
           .project_file = ".kiro/settings/mcp.json",
           .project_settings = ".kiro"},
    Client{.name = "roo",
           .section = "mcpServers",
           .user_file = ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/"
                        "mcp_settings.json",
           .project_file = ".roo/mcp.json",
           .project_settings = ".roo"},
};

// Returns each place where a user's file may be. There is none if its variable is not set.
std::vector<Path> places_of_user_file(std::string_view file) {
  if (file.starts_with('$')) {
    const auto [variable, rest] = cut(file.substr(1), '/');
    const std::string value = environment(std::string(variable).c_str());
    if (value.empty()) return {};
    const Path start = value.starts_with("~/") ? home_folder() / value.substr(2)
                                               : std::filesystem::absolute(value);
    return {tidy(start / rest)};
  }
  std::vector<Path> places{home_folder() / file};
  constexpr std::string_view kSettings = ".config/";
  if (!file.starts_with(kSettings)) return places;
  for (const Path& folder :
       {settings_folder().parent_path(), home_folder() / "Library/Application Support",
        Path(environment("APPDATA"))}) {
    if (folder.is_absolute()) places.push_back(folder / file.substr(kSettings.size()));
  }
  return places;
}

Strings project_files_of(const Client& client) {
  Strings files = split(client.more_project_files, ' ');
  if (!client.project_file.empty()) files.emplace(files.begin(), client.project_file);
  return files;
}

void add_new_path(std::vector<Path>& paths, const Path& path) {
  if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
}

bool is_user_file(const Path& file) {
  return std::ranges::any_of(kClients, [&](const Client& client) {
    return has(strings_of(client.user_files(), tidy), tidy(file));
  });
}

}  // namespace

std::span<const Client> supported_clients() {
  return kClients;
}

Strings project_settings_names() {
  Strings names;
  for (const Client& client : kClients) {
    for (const std::string& name : split(client.project_settings, ' ')) {
      if (!has(names, name)) names.push_back(name);
    }
  }
  return names;
}

std::vector<Path> user_settings_paths() {
  const Strings names = project_settings_names();
  // A variable may point into a project, as in CODEX_HOME=./.codex. A workspace protects such a
  // name anyway, so that project stays usable.
  const auto has_protected_name = [&](const Path& file) {
    return std::any_of(file.begin(), file.end(),
                       [&](const Path& part) { return has(names, part.native()); });
  };
  std::vector<Path> paths;
  for (const Client& client : kClients) {
    for (const Path& file : places_of_user_file(client.user_file)) add_new_path(paths, file);
    for (const Path& file : client.user_files()) {
      if (!has_protected_name(file)) add_new_path(paths, file);
    }
  }
  for (const std::string& name : names) add_new_path(paths, home_folder() / name);
  return paths;
}

const Client& client_named(std::string_view name) {
  return find_named(supported_clients(), name, "--client: unknown client");
}

std::vector<Path> Client::user_files() const {
  std::vector<Path> paths;
  for (const std::string& file : split(moved_user_files, ' ')) {
    if (paths.empty()) paths = places_of_user_file(file);
  }
  if (paths.empty()) paths = places_of_user_file(user_file);
  for (const std::string& file : split(more_user_files, ' ')) {
    for (const Path& place : places_of_user_file(file)) add_new_path(paths, place);
  }
  return paths;
}

std::vector<Path> Client::files() const {
  std::vector<Path> paths = user_files();
  for (const std::string& file : project_files_of(*this))
    paths.push_back(std::filesystem::absolute(file));
  return paths;
}

Path project_folder_of(const Path& file) {
  const std::string& name = file.native();
  // The longest match counts, because .opencode/opencode.json also ends in opencode.json.
  size_t matched = 0;
  for (const Client& client : kClients) {
    for (const std::string& ending : project_files_of(client)) {
      if (name.ends_with("/" + ending)) matched = std::max(matched, ending.size());
    }
  }
  if (matched == 0 || is_user_file(file)) return {};
  Path folder = tidy(name.substr(0, name.size() - matched));
  return folder == tidy(home_folder()) ? Path() : folder;
}

}  // namespace box::config
