#include "config/client_table.hpp"

#include <algorithm>

#include "base/os/paths.hpp"
#include "tests/temp_home.hpp"

namespace box::config {
namespace {

bool lists_path(const std::vector<Path>& paths, const Path& path) {
  return std::ranges::find(paths, path) != paths.end();
}

TEST_CASE("every client's project file belongs to its project, and is protected there") {
  const TempHome home;
  const Path project = std::filesystem::current_path();
  const Strings names = project_settings_names();
  for (const Client& client : supported_clients()) {
    for (const Path& file : client.files()) {
      CAPTURE(file);
      if (lists_path(client.user_files(), file)) {
        CHECK(project_folder_of(file).empty());
        continue;
      }
      CHECK(project_folder_of(file) == project);
      CHECK(std::ranges::any_of(
          names, [&](const std::string& name) { return is_within(file, project / name); }));
    }
  }
  CHECK(!has(names, ".github"));
}

TEST_CASE("a client's variable moves its user's file, which is then guarded too") {
  TempHome home;
  home.set("CODEX_HOME", home / "elsewhere/");
  CHECK(client_named("codex").user_files() == std::vector<Path>{home / "elsewhere/config.toml"});
  CHECK(lists_path(user_settings_paths(), home / "elsewhere/config.toml"));
  CHECK(lists_path(user_settings_paths(), home / "home/.codex/config.toml"));
  home.set("CODEX_HOME", home / "project/.codex");
  CHECK(!lists_path(user_settings_paths(), home / "project/.codex/config.toml"));
  home.set("CODEX_HOME", "");
  CHECK(client_named("codex").user_files().front() == home / "home/.codex/config.toml");

  home.set("CLINE_DIR", "~/cline");
  CHECK(client_named("cline").user_files().front() ==
        home / "home/cline/data/settings/cline_mcp_settings.json");
  home.set("CLINE_MCP_SETTINGS_PATH", home / "one.json");
  CHECK(client_named("cline").user_files().front() == home / "one.json");

  // opencode reads this file as well as its usual ones.
  home.set("OPENCODE_CONFIG_DIR", home / "more");
  const auto files = client_named("opencode").user_files();
  CHECK(lists_path(files, home / "more/opencode.json"));
  CHECK(lists_path(files, home / "settings/opencode/opencode.jsonc"));
  CHECK(project_folder_of(home / "more/opencode.json").empty());
}

}  // namespace
}  // namespace box::config
