#include "clients/wrap/file_rewrite.hpp"

#include "clients/wrap/wrap_files.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

constexpr const char* kClientJson = R"({"mcpServers": {
  // Mine.
  "a": {"command": "npx", "args": ["-y", /* which */ "a", "--old"]},
  "b": {"command": "docker", "args": ["run", "-e", "B_KEY=hunter2", "img"]},
  "c": {"url": "https://example.com"},
}})";
constexpr const char* kClientToml = "[mcp_servers.a] # Mine.\r\ncommand = 'uvx a --old'\r\n";

// Wraps or restores the file, and returns the report.
std::string rewrite_client_file(const Path& file, bool undoes) {
  FileRewrite rewrite(file, true);
  undoes ? rewrite.undo() : rewrite.wrap({file});
  if (rewrite.has_changes()) rewrite.write();
  return join(
      strings_of(rewrite.report(),
                 [](const EntryReport& entry) { return entry.name + ": " + entry.outcome; }),
      "\n");
}

TEST_CASE("wrap changes a file once, and undo brings back every byte") {
  const TempHome home;
  for (const auto& [name, text] : Variables{{"mcp.json", kClientJson}, {"a.toml", kClientToml}}) {
    rewrite_file(home / name, text);
    CHECK_CONTAINS(rewrite_client_file(home / name, false), "a: in a box, as ");
    CHECK_CONTAINS(*read_file(home / name), "Mine.");
    CHECK_CONTAINS(rewrite_client_file(home / name, false), "a: left alone: it is in a box");
    CHECK_CONTAINS(rewrite_client_file(home / name, true), "a: restored");
    CHECK(read_file(home / name) == text);
  }
}

TEST_CASE("undo keeps later edits, and leaves alone what it can't take back") {
  const TempHome home;
  const Path file = home / "mcp.json";
  rewrite_file(file, kClientJson);
  rewrite_client_file(file, false);
  std::string text = replace_all(*read_file(file), R"("--old")", R"("--new")");
  text = replace_all(text, R"("npx://a")", R"("npx://a", "--restart")");
  rewrite_file(file, replace_all(text, "docker://img", "docker://other"));
  rewrite_file(home / "copy.json", text);

  const std::string report = rewrite_client_file(file, true);
  CHECK_CONTAINS(report, "a: restored, without the box's options that you added: --restart");
  CHECK_CONTAINS(report, "b: left alone: it starts another server");
  CHECK(ClientEntry::all_in({*read_file(file), file})[0].args == Strings{"-y", "a", "--new"});
  CHECK_CONTAINS(rewrite_client_file(home / "copy.json", true), "did not write it here");

  const Path record = *std::filesystem::directory_iterator(home / "state/wrapped");
  for (const char* damage : {"", "[]", R"({"v":2})", R"({"v":1,"entries":[{"place":7}]})"}) {
    rewrite_file(record, damage);
    CHECK_THROWS_AS(FileRewrite(file), Failure);
  }
}

TEST_CASE("undo restores a file that the first release wrapped") {
  const TempHome home;
  const std::string name = GENERATE("mcp.json", "config.toml");
  const auto released = [&](const std::string& file) {
    return read_file(MCP_BOX_FIXTURES "/released/wrap/" + file).value();
  };
  const Path file = home / name;
  rewrite_file(file, released("wrapped-" + name));
  make_private_folder(home / "state/wrapped");
  rewrite_file(home / "state/wrapped" / (sha256_hex(file.native()).substr(0, 32) + ".json"),
               released("record-" + name + ".json"));
  rewrite_client_file(file, true);
  CHECK(read_file(file) == released("original-" + name));
}

TEST_CASE("wrap masks secrets in its diff, and never overwrites a newer file") {
  const TempHome home;
  const Path file = home / "mcp.json";
  rewrite_file(file, kClientJson);
  FileRewrite rewrite(file, true);
  rewrite.wrap({file});
  CHECK_CONTAINS(rewrite.diff(), "--secret");
  CHECK(!contains(rewrite.diff(), "hunter2"));
  CHECK_CONTAINS(rewrite.report().back().outcome, "left alone: it is a remote URL");
  rewrite_file(file, "{}");
  CHECK_THROWS_AS(rewrite.write(), Failure);
  CHECK(read_file(file) == "{}");
}

TEST_CASE("undo puts a secret back among the arguments, as it is now") {
  const TempHome home;
  const Path file = home / "mcp.json";
  const std::string original =
      R"({"mcpServers": {"a": {"command": "npx", "args": ["a", "--token=hunter2", "--old"]}}})";
  for (const auto& [from, to] : Variables{{"hunter2", "hunter3"}, {"--old", "--new"}}) {
    rewrite_file(file, original);
    rewrite_client_file(file, false);
    CHECK_CONTAINS(*read_file(file), "--token={secret:A_TOKEN}");
    rewrite_file(file, replace_all(*read_file(file), from, to));
    rewrite_client_file(file, true);
    const ClientEntry restored = ClientEntry::all_in({*read_file(file), file})[0];
    CHECK(join(restored.args, " ") == replace_all("a --token=hunter2 --old", from, to));
    CHECK(restored.env.empty());
  }
}

TEST_CASE("variables that would steer the host leave env, and undo brings them back") {
  const TempHome home;
  for (
      const auto& [name, text] : Variables{
          {"mcp.json",
           R"({"mcpServers": {"a": {"command": "npx", "args": ["a"], "env": {"PATH": "/bin", "LEVEL": "low", "MCP_BOX_HOME": "x"}}}})"},
          {"a.toml",
           "[mcp_servers.a]\ncommand = 'npx a'\n[mcp_servers.a.env]\nPATH = '/bin'\nLEVEL = "
           "'low'\nMCP_BOX_HOME = 'x'\n"},
          {"b.toml", "[mcp_servers.a]\ncommand = 'npx a'\nenv.PATH = '/bin'\n"}}) {
    const Path file = home / name;
    const auto env = [&] { return ClientEntry::all_in({*read_file(file), file})[0].env; };
    for (const std::string level : {"low", "high"}) {
      rewrite_file(file, text);
      Variables expected = env();
      if (expected.contains("LEVEL")) expected["LEVEL"] = level;
      CHECK_CONTAINS(rewrite_client_file(file, false), "a: in a box");
      CHECK((!env().contains("PATH") && env()["MCP_BOX_HOME"] != "x"));
      rewrite_file(file, replace_all(*read_file(file), "low", level));
      rewrite_client_file(file, true);
      CHECK(env() == expected);
      if (name == "mcp.json" && level == "low") CHECK(read_file(file) == text);
    }
  }
}

TEST_CASE("the diff masks a remote entry's key and headers, and a connection string") {
  const TempHome home;
  const Path file = home / "mcp.json";
  rewrite_file(home / ".env", "");
  rewrite_file(file, R"({"mcpServers": {
    "r": {"url": "https://a.test/sse?k=hunter2", "headers": {"X-Team": "hunter3"}},
    "a": {"command": "npx", "args": ["a"], "env": {"CONN": "Server=x;Pwd=hunter4"}, "envFile": ")" +
                         (home / ".env").string() + R"("}}})");
  FileRewrite rewrite(file);
  rewrite.wrap({file});
  CHECK_CONTAINS(rewrite.diff(), "https://a.test/");
  CHECK(!contains(rewrite.diff(), "hunter"));
  CHECK_CONTAINS(join(rewrite.report().back().notes, "\n"), "or a --secret, by name");
}

// Runs `wrap` on one file, with an engine in memory and servers that give `result`.
class WrapRun {
 public:
  WrapRun() { rewrite_file(file, kClientJson); }

  bool run(WrapRequest::Action action) {
    return wrap_files(
        {.action = action,
         .file = file,
         .on_rewrite = [&](const Path&, const FileRewrite& rewrite) { report = rewrite.report(); },
         .on_written = [&](const Path&, const Path& backup) { backups.push_back(backup); }},
        engine->factory(), [&](const sandbox::Plan& plan) {
          for (const config::Secret& secret : plan.secrets) secrets.push_back(secret.read());
          while_starting();
          return result;
        });
  }

  const TempHome home;
  const Path file = home / "mcp.json";
  const std::shared_ptr<launcher::MemoryBackend> engine =
      std::make_shared<launcher::MemoryBackend>();
  sandbox::TrialResult result{.tool_count = 3};
  Callback while_starting = [] {};
  std::vector<EntryReport> report;
  std::vector<Path> backups;
  Strings secrets;
};

TEST_CASE("wrap writes a file only when asked, and only the entries that start") {
  using enum WrapRequest::Action;
  WrapRun wrap;
  CHECK(wrap.run(show));
  CHECK(wrap.engine->built.empty());
  wrap.engine->is_down = true;
  CHECK_FALSE(wrap.run(write));
  CHECK_CONTAINS(wrap.report[0].outcome, "left alone: its image could not be made");
  wrap.engine->is_down = false;
  wrap.result = {.problem = "it crashed"};
  CHECK_FALSE(wrap.run(write));
  CHECK(wrap.report[0].outcome == "left alone: it did not start in a box: it crashed");
  CHECK(read_file(wrap.file) == kClientJson);
  CHECK(wrap.secrets == Strings{"hunter2"});
  CHECK(std::getenv("B_KEY") == nullptr);

  wrap.result = {.tool_count = 3};
  CHECK(wrap.run(write));
  CHECK(wrap.report[0].tool_count == 3U);
  CHECK(read_file(wrap.backups.at(0)) == kClientJson);
  CHECK_CONTAINS(*read_file(wrap.file), "npx://a");
}

TEST_CASE("a disabled entry is boxed, and never started") {
  WrapRun wrap;
  rewrite_file(wrap.file, R"({"mcpServers": {
    "a": {"command": "npx", "args": ["a"], "disabled": true},
    "b": {"transport": {"command": "npx", "args": ["b"]}, "enabled": false}}})");
  wrap.while_starting = [] { FAIL("it was started"); };
  CHECK(wrap.run(WrapRequest::Action::write));
  CHECK(wrap.engine->built.empty());
  CHECK_CONTAINS(wrap.report.at(1).notes.back(), "it is disabled");
  CHECK_CONTAINS(*read_file(wrap.file), "npx://a");
}

TEST_CASE("a refused host is reported, and is no failure") {
  WrapRun wrap;
  wrap.result = {.problem = "it exited", .refused_hosts = {"api.example.com"}};
  CHECK(wrap.run(WrapRequest::Action::write));
  CHECK_CONTAINS(wrap.report[0].notes.at(0), "run: mcp-box allow a api.example.com");
  CHECK_CONTAINS(*read_file(wrap.file), "npx://a");
}

TEST_CASE("an entry that is edited while it is tried is not wrapped") {
  WrapRun wrap;
  wrap.while_starting = [&] {
    rewrite_file(wrap.file, replace_all(kClientJson, "--old", "--new"));
  };
  CHECK_FALSE(wrap.run(WrapRequest::Action::write));
  CHECK_CONTAINS(wrap.report[0].outcome, "it changed while wrap was running");
  CHECK_CONTAINS(*read_file(wrap.file), R"("a", "--new")");
  CHECK_CONTAINS(*read_file(wrap.file), "docker://img");
}

}  // namespace
}  // namespace box::clients
