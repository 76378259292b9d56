#include "sandbox/plan/plan.hpp"

#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

TEST_CASE("a plan with no options has the defaults, and leaves nothing on disk") {
  const TempProject project;
  const Plan plan = project.plan("shell");
  CHECK(plan.name == "shell");
  CHECK(plan.policy_names == Strings{"dev"});
  CHECK(plan.policy.network.mode == policy::NetworkMode::none);
  CHECK(plan.policy.pin == policy::PinMode::warn);
  CHECK(plan.spec.memory == uint64_t{2} << 30);
  CHECK(plan.spec.pids == 512U);
  CHECK(!plan.spec.cpus);
  CHECK(plan.max_message == size_t{64} << 20);
  CHECK(plan.spec.mounts.empty());
  CHECK_CONTAINS(plan.warnings.at(0), "/workspace is temporary");

  project.plan("shell --workspace $P/new --data");
  CHECK(!exists(project.path / "new"));
  CHECK(!exists(project.home / "state"));
}

// The plan turns a choice's index into an enum, so the two orders must agree.
TEST_CASE("each choice of an option selects the setting of that name") {
  const TempProject project;
  using Arguments = audit::Journal::Arguments;
  CHECK(project.plan("shell").spec.transport == launcher::Transport::automatic);
  CHECK(project.plan("shell --transport direct").spec.transport == launcher::Transport::direct);
  CHECK(project.plan("shell --transport attach").spec.transport == launcher::Transport::attach);
  CHECK(project.plan("shell").kept_arguments == Arguments::masked);
  CHECK(project.plan("shell --audit-arguments full").kept_arguments == Arguments::full);
  CHECK(project.plan("shell --audit-arguments none").kept_arguments == Arguments::none);
  CHECK(!project.plan("shell").syncs_calls);
  CHECK(project.plan("shell --audit-sync always").syncs_calls);
  CHECK(project.plan("shell --git ro").policy.workspace.git_read_only);
  CHECK(!project.plan("shell --git rw").policy.workspace.git_read_only);
}

TEST_CASE("policies stack in order on dev, and options go on top of them") {
  const TempProject project;
  project.write("a.yaml", "limits: {memory: 1g, pids: 100, cpus: 1}\ntools: {allow: [a, b, c]}");
  project.write("b.yaml", "limits: {pids: 200}\ntools: {deny: [b]}");
  const Plan plan = project.plan(
      "docker://img --memory 3g --policy $P/a.yaml --policy $P/b.yaml --allow-tool a,b,d "
      "--ask-tool a");
  CHECK(project.shortened(join(plan.policy_names, " ")) == "dev $P/a.yaml $P/b.yaml");
  CHECK(plan.spec.memory == uint64_t{3} << 30);
  CHECK(plan.spec.pids == 200U);
  CHECK(plan.spec.cpus == 1.0);
  CHECK(!plan.policy.tools.check("a"));
  CHECK(plan.policy.tools.asks_for("a"));
  for (const char* hidden : {"b", "c", "d"}) CHECK(plan.policy.tools.check(hidden));
}

TEST_CASE("the network is the server's default, unless hosts are allowed or a mode is chosen") {
  const TempProject project;
  for (const auto& [line, mode] :
       TextPairs{{"fetch", "public"},
                 {"fetch --allow-host a.test", "allowlist"},
                 {"fetch --policy internet-off", "none"},
                 {"shell --policy internet-off --network public", "public"},
                 {"shell --policy trusted", "bridge"}}) {
    CAPTURE(line);
    const Plan plan = project.plan(line);
    CHECK(name_of(plan.policy.network.mode) == mode);
    CHECK(plan.spec.gate_ports.empty() == (mode == "none" || mode == "bridge"));
  }
  CHECK(project.plan("shell --allow-host a.test:5432").spec.gate_ports ==
        std::vector<uint16_t>{80, 443, 5432});
  CHECK(project.plan("fetch").spec.args == Strings{"--allow-private-ips"});
  CHECK(project.plan("fetch --network bridge").spec.args.empty());
}

TEST_CASE("no network may override a policy's allow list, but the bridge network may not") {
  const TempProject project;
  project.write("p.yaml", "network: {allow: [a.test]}");
  CHECK(project.error("shell --policy $P/p.yaml --network none").empty());
  CHECK_CONTAINS(project.error("shell --policy $P/p.yaml --network bridge"), "has no gate");
}

TEST_CASE("a variable is passed on if it is set, and a secret is only named") {
  TempProject project;
  project.home.set("PLAN_TEST_SET", "hunter2");
  const Plan plan = project.plan(
      "shell --env A=b=c --env PLAN_TEST_SET --env PLAN_TEST_UNSET --secret S=file:$P/none");
  CHECK(strings_of(plan.spec.variables, &launcher::Variable::value) == Strings{"b=c", "hunter2"});
  CHECK_CONTAINS(join(plan.warnings, "\n"), "PLAN_TEST_UNSET is not set");
  const std::string record = plan.describe(plan.spec.variables).str();
  CHECK_CONTAINS(record, R"("env":["A","PLAN_TEST_SET"],"secrets":["S"])");
  CHECK(!contains(record, "hunter2"));
}

TEST_CASE("a bad value is refused with a message that names it") {
  const TempProject project;
  std::string many_ports = "shell";
  for (int port = 1000; port < 1099; ++port)
    many_ports += " --allow-host a.test:" + std::to_string(port);
  for (const auto& [line, message] :
       TextPairs{{"shel", "did you mean 'shell'?"},
                 {"shell --name .a", "--name: '.a' can't be a name"},
                 {"shell --name " + std::string(49, 'a'), "use up to 48"},
                 {"shell --memory 1k", "--memory: '1k' is not a size of 6m or more"},
                 {"shell --cpus many", "--cpus: 'many' is not a number of cores"},
                 {"shell --pids 1", "--pids: '1' is not a number of processes"},
                 {"shell --max-message 1023", "is not a size from 1k to 1g"},
                 {"shell --max-message 2g", "is not a size from 1k to 1g"},
                 {"shell --digest sha256:abc", "--digest: 'sha256:abc' is not a digest"},
                 {"docker://img@sha256:abc", "'sha256:abc' is not a digest"},
                 {"shell --network pubic", "did you mean 'public'?"},
                 {"shell --network none --allow-host a.test", "the network none has no gate"},
                 {"shell --network bridge --allow-private", "the network bridge has no gate"},
                 {many_ports, "the limit of 100 different ports"},
                 {"shell --transport pipe", "--transport: unknown value 'pipe'"},
                 {"shell --idle 0s", "--idle: the time must be over 0"},
                 {"shell --idle soon", "--idle: 'soon' is not a duration"},
                 {"shell --deny-tool ,", "--deny-tool: the pattern is empty"},
                 {"shell --policy readonl", "did you mean 'readonly'?"},
                 {"shell --bin a", "--bin is for npx:// and uvx://"},
                 {"shell --exec", "--exec needs a command"},
                 {"shell --lazy -- bash", "a plain command runs once"},
                 {"shell --exec --deny-tool a -- ls", "a plain command has no tools"}}) {
    CAPTURE(line);
    CHECK_CONTAINS(project.error(line), message);
  }
}

TEST_CASE("a project's error names its line, and its defaults spare a plain command") {
  const TempProject project;
  const auto error_in = [&](const char* text) {
    return project.shortened(usage_error([&] { Plan::from(project.first_server(text)); }));
  };
  CHECK_CONTAINS(error_in("servers:\n  a:\n    server: shell\n    cpus: many"),
                 "$P/mcp-box.yaml:4: --cpus: 'many'");
  const Plan plain = Plan::from(
      project.first_server("defaults: {lazy: true, deny-tool: a, allow-host: a.test}\n"
                           "servers: {a: {server: shell, args: [bash], network: none}}"));
  CHECK(plain.spec.exec);
  CHECK(!plain.lifecycle.lazy);
}

// Pins and data that are already stored must be found again.
TEST_CASE("a server's key depends on its name and workspace, and not on its version") {
  const TempProject project;
  CHECK(project.plan("shell").key() == "shell-" + sha256_hex("\nshell\nshell").substr(0, 16));
  const std::string key = project.plan("npx://a@1.0.0 --workspace $P").key();
  CHECK(project.plan("npx://a@2.0.0 --workspace $P").key() == key);
  CHECK(project.plan("npx://a@1.0.0 --workspace $P/other").key() != key);
  CHECK(project.plan("npx://@other/a --workspace $P").key() != key);
}

}  // namespace
}  // namespace box::sandbox
