#include "clients/files/client_entry.hpp"

#include "clients/wrap/wrap_record.hpp"
#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

Strings entry_names_in(const std::string& text, const Path& name) {
  return strings_of(ClientEntry::all_in({text, name}), &ClientEntry::name);
}

ClientEntry only_entry_in(const ClientFile& file) {
  const auto entries = ClientEntry::all_in(file);
  REQUIRE(entries.size() == 1);
  return entries[0];
}

TEST_CASE("opencode's list and references are read as any other client's") {
  const ClientEntry entry = only_entry_in({R"({"mcp": {"off": {"enabled": false}, "a": {
      "command": ["npx", "a", "{env:HOME}/x"], "environment": {"KEY": "{file:~/key}"}}}})",
                                           "opencode.json"});
  CHECK(entry.command == "npx");
  CHECK(entry.args == Strings{"a", "${env:HOME}/x"});
  CHECK(entry.env == Variables{{"KEY", "${file:~/key}"}});
  CHECK(only_entry_in({R"({"mcp": {"a": {"command": []}}})", "f"}).problem == "it has no command");
  CHECK(only_entry_in({R"({"mcp": {"a": {"command": ["a", 1]}}})", "f"}).problem ==
        "its 'command' is not a list of strings");
}

TEST_CASE("settings that stand beside servers are not taken for servers") {
  const std::string flat = R"({"$schema": "x", "a": {"command": "x"}, "b": {"url": "u"}, "c": {}})";
  CHECK(entry_names_in(flat, ".mcp.json") == Strings{"a", "b"});
  CHECK(entry_names_in(flat, "settings.json").empty());
  CHECK(only_entry_in({R"({"a": {"args": ["x"]}})", ".MCP.JSON"}).problem == "it has no command");
  CHECK(entry_names_in(R"({"mcpServers": {}, "a": {"command": "x"}})", ".mcp.json").empty());
  CHECK(entry_names_in(R"({"mcp": {"allowed": ["a"], "servers": {"a": {"command": "x"}}}})", "f") ==
        Strings{"a"});
}

TEST_CASE("Codex's env_vars are names or tables") {
  const auto with = [](const std::string& list) {
    return only_entry_in({"[mcp_servers.a]\ncommand = 'x'\nenv_vars = " + list, "config.toml"});
  };
  CHECK(with("['A', {name = 'B', source = 'local'}]").forwarded == Strings{"A", "B"});
  CHECK_CONTAINS(with("[{name = 'B', source = 'remote'}]").problem, "remote machine");
  CHECK_CONTAINS(with("[1]").problem, "not a list of names");
  CHECK_CONTAINS(with("'A'").problem, "not a list of names");
}

TEST_CASE("each form of entry is wrapped in its own form, and restored byte for byte") {
  const TempHome home;
  const auto [before, after] = GENERATE(table<std::string, std::string>({
      {R"({"mcp": {"a": {"command": ["npx", /* why */ "a", "${B}"]}}})",
       R"({"mcp": {"a": {"command": ["box", /* why */ "run", "{env:A}", "${B}"], "environment": {"K": "{env:K}"}}}})"},
      {R"({"mcp": {"servers": {"a": {"command": ["a",], "environment": {}}}}})",
       R"({"mcp": {"servers": {"a": {"command": ["box", "run", "{env:A}", "${B}",], "environment": {"K": "{env:K}"}}}}})"},
      {R"({"mcpServers": {"a": {"transport": {"command": "a"}}}})",
       R"({"mcpServers": {"a": {"transport": {"command": "box", "args": ["run", "${env:A}", "${B}"], "env": {"K": "${env:K}"}}}}})"},
      {R"({"a": {"command": "a"}})",
       R"({"a": {"command": "box", "args": ["run", "${env:A}", "${B}"], "env": {"K": "${env:K}"}}})"},
  }));
  const ClientEntry boxed{
      .command = "box", .args = {"run", "${env:A}", "${B}"}, .env = {{"K", "${env:K}"}}};
  ClientFile file(before, ".mcp.json");
  WrapRecord record(home / ".mcp.json");
  record.wrap(file, only_entry_in(file), boxed, 0);
  CHECK(file.text() == after);
  record.unwrap(file, only_entry_in(file));
  CHECK(file.text() == before);
}

}  // namespace
}  // namespace box::clients
