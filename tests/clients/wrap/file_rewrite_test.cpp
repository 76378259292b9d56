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
  undoes ? rewrite.undo() : rewrite.wrap();
  if (rewrite.has_changes()) rewrite.write();
  return join(rewrite.report(), "\n");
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
  text = replace_all(text, R"("npx://a")", R"("npx://a", "--lazy")");
  rewrite_file(file, replace_all(text, "docker://img", "docker://other"));
  rewrite_file(home / "copy.json", text);

  const std::string report = rewrite_client_file(file, true);
  CHECK_CONTAINS(report, "a: restored, without the box's options that you added: --lazy");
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
  rewrite.wrap();
  CHECK_CONTAINS(rewrite.diff(), "--secret");
  CHECK(!contains(rewrite.diff(), "hunter2"));
  CHECK_CONTAINS(rewrite.report().back(), "c: left alone: it is a remote URL");
  rewrite_file(file, "{}");
  CHECK_THROWS_AS(rewrite.write(), Failure);
  CHECK(read_file(file) == "{}");
}

TEST_CASE("an entry whose image can't be made is not wrapped") {
  const TempHome home;
  const Path file = home / "mcp.json";
  rewrite_file(file, kClientJson);
  const auto engine = std::make_shared<launcher::MemoryBackend>();
  CHECK(FileRewrite::build_images(file, engine->factory()).empty());
  REQUIRE(engine->built.size() == 2);
  CHECK(engine->built[0].options.only_if_missing);

  engine->is_down = true;
  FileRewrite rewrite(file);
  rewrite.wrap(FileRewrite::build_images(file, engine->factory()));
  CHECK(!rewrite.has_changes());
  CHECK(rewrite.report()[0] == "a: left alone: its image could not be made");
}

TEST_CASE("wrap writes a file only when asked, and not if the images fail") {
  using enum WrapRequest::Action;
  const TempHome home;
  const Path file = home / "mcp.json";
  rewrite_file(file, kClientJson);
  const auto engine = std::make_shared<launcher::MemoryBackend>();
  std::vector<Path> backups;
  const auto run = [&](WrapRequest::Action action) {
    return wrap_files({action, file, std::nullopt, [](const Path&, const FileRewrite&) {},
                       [&](const Path&, const Path& backup) { backups.push_back(backup); }},
                      engine->factory());
  };
  CHECK(run(show));
  engine->is_down = true;
  CHECK_FALSE(run(write));
  CHECK(read_file(file) == kClientJson);
  CHECK(run(write_without_images));
  REQUIRE(backups.size() == 1);
  CHECK(read_file(backups[0]) == kClientJson);
  CHECK_CONTAINS(*read_file(file), "npx://a");
}

}  // namespace
}  // namespace box::clients
