#include "clients/files/new_entry.hpp"

#include "clients/files/entry_text.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

TEST_CASE("config falls back to the bridge network only if the gate was a default") {
  const TempHome home;
  const auto engine = std::make_shared<launcher::MemoryBackend>();
  config::Invocation given{.operands = {"fetch"}};
  Strings args{"run", "fetch", "--workspace", home / "data/mcp-box/workspaces/fetch"};
  CHECK(entry_for(given, engine->factory()).args == args);

  engine->engine_facts.local = false;
  CHECK(entry_for(given, engine->factory()).args == args);

  engine->engine_facts.architecture = "s390x";
  append(args, {"--network", "bridge"});
  CHECK(entry_for(given, engine->factory()).args == args);
  given.options.add(config::kRun.network, "public");
  CHECK_THROWS_AS(entry_for(given, engine->factory()), Error);
}

TEST_CASE("config writes serve for a whole project, and never an entry for a plain command") {
  const TempHome home;
  const Path file = home / "project/mcp-box.yaml";
  make_private_folder(file.parent_path());
  rewrite_file(file, "servers: {a: {server: shell}, b: {server: shell, args: [bash]}}");
  config::Invocation given;
  given.options.add(config::kFileOption, file);
  CHECK(entry_for(given).args == Strings{"serve", "--file", file});
  given.operands = {"a"};
  CHECK(entry_for(given).args == Strings{"run", "a", "--file", file});
  given.operands = {"b"};
  CHECK_CONTAINS(usage_error([&] { entry_for(given); }), "a plain command");
}

TEST_CASE("a new file for any client reads back as the entry that it was made from") {
  const ClientEntry entry{
      .name = "a.b", .command = "/bin/mcp-box", .args = {"run", "\"\\\n"}, .env = {{"A", "1"}}};
  for (const config::Client& client : config::supported_clients()) {
    CAPTURE(client.name);
    const auto read = ClientEntry::all_in({new_client_file(client, entry), client.user_file});
    REQUIRE(read.size() == 1);
    CHECK(read[0].name == entry.name);
    CHECK(read[0].args == entry.args);
    CHECK(read[0].env == entry.env);
  }
}

}  // namespace
}  // namespace box::clients
