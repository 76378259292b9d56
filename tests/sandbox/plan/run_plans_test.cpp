#include "sandbox/plan/run_plans.hpp"

#include "sandbox/plan/server_image.hpp"
#include "tests/launcher/memory_backend.hpp"
#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

TEST_CASE("only an MCP server has a client on its stdio") {
  const TempProject project;
  for (const char* line : {"shell", "shell -- --flag", "docker://img -- bash"})
    CHECK(has_client(project.invocation(line)));
  for (const char* line : {"shell --dry-run", "shell -- bash", "docker://img --exec"})
    CHECK(!has_client(project.invocation(line)));
}

TEST_CASE("a dry run has the workspace's guards, needs no engine, and obeys the lock") {
  const TempProject project;
  project.write(".git/config", "");
  const auto server = project.first_server("servers: {a: {server: 'docker://img', workspace: .}}");
  CHECK(!Plan::from(server).spec.mounts_at("/workspace/.git"));
  CHECK(Plan::from(server, Plan::Purpose::dry_run).spec.mounts_at("/workspace/.git"));

  const auto engine = std::make_shared<launcher::MemoryBackend>();
  engine->is_down = true;
  CHECK(dry_run_command(server, engine->factory()).back() == "img");
  project.write("mcp-box.lock", config::Lock().str());
  CHECK_THROWS_AS(dry_run_command(server, engine->factory()), Failure);
}

TEST_CASE("serve plans each MCP server as lazy, unless it is told otherwise") {
  const TempProject project;
  config::Invocation given = project.with_file(
      "servers:\n  a: {server: shell}\n  b: {server: shell, lazy: false, name: other}\n"
      "  c: {server: shell, args: [bash]}\n  d: {server: shell, dry-run: true}");
  const ServePlan served = plan_serve(given, false);
  REQUIRE(served.names == Strings{"a", "b"});
  CHECK(served.plans.at(0).lifecycle.lazy);
  CHECK(!served.plans.at(1).lifecycle.lazy);
  CHECK(served.plans.at(1).spec.label == "b: ");
  CHECK(!plan_serve(given, true).plans.at(0).lifecycle.lazy);

  project.write("mcp-box.lock", config::Lock().str());
  CHECK_CONTAINS(plan_serve(given, false).plans.at(1).refusal, "does not have 'b'");
  given.operands = {"c"};
  CHECK_CONTAINS(usage_error([&] { plan_serve(given, false); }), "no server to serve");
}

TEST_CASE("the command line goes on top of a project's server") {
  const TempProject project;
  config::Invocation given =
      project.with_file("servers: {a: {server: 'docker://img', memory: 1g, pids: 99, args: [x]}}");
  given.operands = {"a"};
  given.options.add(config::kRun.memory, "3g");
  given.args = {"y"};
  const Plan plan = Plan::from(named_server(given));
  CHECK(plan.spec.memory == uint64_t{3} << 30);
  CHECK(plan.spec.pids == 99U);
  CHECK(plan.spec.args == Strings{"y"});

  given.options.remove(config::kFileOption);
  given.options.add(config::kTrustOption);
  CHECK_CONTAINS(usage_error([&] { named_server(given); }), "--trust is for a project file");
}

TEST_CASE("a build takes its options before the user's settings, and remembers a package's base") {
  const TempProject project;
  project.write("../settings/mcp-box/config.yaml", "registry: r.test/a\nbuild: {network: host}");
  const auto engine = std::make_shared<launcher::MemoryBackend>();
  const auto build = [&](const char* line, const BuildRequest& request) {
    build_image_of(project.invocation(line), request, engine->factory());
    return engine->built.back();
  };
  CHECK(build("shell", {}).options.registry == "r.test/a");
  CHECK(build("shell --registry r.test/b", {}).options.registry == "r.test/b");
  CHECK(build("shell", {}).options.network == "host");
  CHECK(build("shell --ca-cert ~/ca.pem", {}).options.ca_cert == project.home / "home/ca.pem");
  CHECK(build("docker://localhost/img", {}).options.only_if_missing);
  CHECK_CONTAINS(usage_error([&] { build("docker://img", {.push = true}); }), "only pulled");

  const std::string usual = project.plan("npx://a").spec.server.image;
  const std::string on_base = build("npx://a", {.base = "base"}).server.image;
  CHECK(on_base != usual);
  CHECK(project.plan("npx://a").spec.server.image == on_base);
  CHECK(build("npx://a", {.base = ""}).server.image == usual);
}

}  // namespace
}  // namespace box::sandbox
