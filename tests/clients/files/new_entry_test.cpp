#include "clients/files/new_entry.hpp"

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
  append(args, {"--network", "bridge"});
  CHECK(entry_for(given, engine->factory()).args == args);
  given.options.add(config::kRun.network, "public");
  CHECK_THROWS_AS(entry_for(given, engine->factory()), Error);
}

}  // namespace
}  // namespace box::clients
