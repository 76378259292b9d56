#include "sandbox/plan/project_lock.hpp"

#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

Plan held_plan(const config::Invocation& server, const config::LockedServer& locked) {
  return Plan::from(server, Plan::Purpose::run, config::Lock{.servers = {{"a", locked}}});
}

TEST_CASE("a lock holds a package to its version, and blocks what it does not list") {
  const TempProject project;
  const auto server = project.first_server("servers: {a: {server: 'npx://@s/a@^1', lazy: true}}");
  CHECK(!lock_for(server));
  const Plan free = Plan::from(server);
  const Plan plan = held_plan(
      server,
      {.server = "npx://@s/a@^1", .version = "1.2.3", .recipe = free.spec.server.recipe_hash()});
  CHECK(plan.refusal == "");
  CHECK(plan.spec.server.typed == "npx://@s/a@1.2.3");
  CHECK(plan.spec.locked.value().version == "1.2.3");
  CHECK(!plan.spec.locked.value().digests);
  CHECK(plan.policy.pin == policy::PinMode::block);
  CHECK(plan.lock.value().covers(policy::Kind::prompt));
  CHECK(plan.lifecycle.lazy);
}

TEST_CASE("a lock that is out of date forbids the launch, and a lazy server says so at once") {
  const TempProject project;
  const auto server = project.first_server("servers: {a: {server: shell, lazy: true}}");
  const Plan replaced = held_plan(server, {.server = "sqlite"});
  CHECK_CONTAINS(replaced.refusal, "mcp-box.lock does not have 'a' as shell");
  CHECK(!replaced.lifecycle.lazy);
  CHECK_CONTAINS(held_plan(server, {.server = "shell", .recipe = "0123456789ab"}).refusal,
                 "another recipe");
  CHECK_CONTAINS(Plan::from(server, Plan::Purpose::run, config::Lock()).refusal,
                 "does not have 'a'");
}

TEST_CASE("a lock from the first release still holds its server's image, tools and instructions") {
  const TempProject project;
  project.write("mcp-box.lock", read_file(MCP_BOX_FIXTURES "/released/definitions.lock").value());
  const auto server = project.first_server(
      "servers: {a: {server: 'docker://localhost/mcp-box-test/puppet:ab1c71a88973'}}");
  const Plan plan = Plan::from(server, Plan::Purpose::run, lock_for(server));
  CHECK(plan.refusal == "");
  CHECK(plan.spec.locked.value().digests.value().at(0).starts_with("sha256:fcfd07c0"));
  const policy::LockedOffers& offers = plan.lock.value();
  const std::string echo =
      R"({"description":"Echoes","inputSchema":{"type":"object"},"name":"echo"})";
  CHECK(offers.has(policy::Kind::tool, "echo", echo));
  CHECK(!offers.has(policy::Kind::tool, "echo", replace_all(echo, "Echoes", "Deletes")));
  CHECK(offers.has_instructions("Be kind"));
  CHECK(!offers.has_instructions("Be cruel"));
  CHECK(!offers.covers(policy::Kind::prompt));
}

TEST_CASE("a released recipe still holds, but only for its own server") {
  const TempProject project;
  const auto server = project.first_server("servers: {a: {server: sqlite}}");
  CHECK(held_plan(server, {.server = "sqlite", .recipe = "e5bb9bb95a3b"}).refusal == "");
  CHECK_CONTAINS(held_plan(server, {.server = "sqlite", .recipe = "5191a66c3a23"}).refusal,
                 "another recipe");
}

TEST_CASE("locked dependencies are part of the image, and hold only for the same options") {
  const TempProject project;
  const auto server = project.first_server(
      "defaults: {node: 22, apt: jq}\nservers: {a: {server: 'uvx://a', with: 'mcp<2'}}");
  const Plan free = Plan::from(server);
  CHECK(free.spec.build_options == Strings{"--apt", "jq", "--with", "mcp<2"});
  config::LockedServer locked{
      .server = "uvx://a", .recipe = free.spec.server.recipe_hash(), .dependencies = "{}"};
  CHECK_CONTAINS(held_plan(server, locked).refusal, "another 'node', 'python' or 'with'");
  locked.options = {"--with mcp<2"};
  const Plan held = held_plan(server, locked);
  CHECK(held.refusal == "");
  CHECK(held.spec.server.image != free.spec.server.image);
}

TEST_CASE("a project's local package starts at its folder, and needs trust outside it") {
  const TempProject project;
  project.write("tool/package.json", "{}");
  const auto server = project.first_server("servers: {a: {server: 'npx://./tool'}}");
  CHECK(server.operands[0] == "npx://" + (server.origin->file.parent_path() / "tool").string());
  for (const std::string other : {"npx://../tool", "uvx://~/tool", "npx://git+https://h.test/a"}) {
    CHECK_CONTAINS(
        usage_error([&] { project.first_server("servers: {a: {server: '" + other + "'}}"); }),
        "add --trust");
  }
}

TEST_CASE("the plan that lists a server's tools for a lock hides none of them") {
  const TempProject project;
  const auto server =
      project.first_server("servers: {a: {server: shell, deny-tool: b, lazy: true}}");
  const Plan plan = Plan::from(server, Plan::Purpose::list_tools);
  CHECK(!plan.policy.tools.restricts());
  CHECK(plan.policy.pin == policy::PinMode::off);
  CHECK(!plan.lifecycle.lazy);
}

}  // namespace
}  // namespace box::sandbox
