#include "policy/floor.hpp"

#include "tests/support.hpp"

namespace box::policy {
namespace {

Stack stack_of_text(const std::string& text) {
  Stack stack([text](const std::string& name, const Path&) { return Source{name, text}; });
  stack.apply("policy");
  return stack;
}

Policy under_floor(const std::string& floor, const std::string& own) {
  Policy policy = stack_of_text(own).policy();
  policy.network.settle_mode(NetworkMode::none);
  Floor(stack_of_text(floor)).enforce(policy);
  return policy;
}

// Returns the rule that refuses a connection, or "".
std::string rule_against(const NetworkAccess& network, const std::string& host,
                         uint16_t port = 443) {
  auto refusal = is_literal(host) ? std::nullopt : network.check_name(host);
  if (!refusal) refusal = network.check_port(host, port);
  return refusal ? refusal->rule : "";
}

TEST_CASE("a floor makes each setting at least as strict, and leaves a stricter one") {
  const std::string floor =
      "tools: {deny: wipe, allow: [wipe, read, write], ask: write, read_only: true}\n"
      "workspace: {mode: ro, git: ro, hide: '**/.env', protect: Makefile}\n"
      "limits: {memory: 1g, pids: 100, cpus: null}\npin: block";
  const Policy policy = under_floor(
      floor,
      "tools: {allow: '*', read_only: false}\npin: off\nlimits: {memory: null, pids: 50, cpus: 4}\n"
      "workspace: {mode: rw, git: rw, hide: null, protect: null, check_new_files: false}");
  CHECK(policy.tools.check("wipe"));
  CHECK(policy.tools.check("other"));
  CHECK_FALSE(policy.tools.check("read"));
  CHECK(policy.tools.asks_for("write"));
  CHECK(policy.tools.read_only);
  CHECK(policy.pin == PinMode::block);
  CHECK(policy.limits.describe().str() ==
        R"({"memory":1073741824,"cpus":4,"pids":50,"call_timeout":null})");
  const Workspace& files = policy.workspace;
  CHECK((files.read_only && files.git_read_only && files.checks_new_files));
  CHECK(files.hide == Strings{"**/.env"});
  CHECK(files.protect == Strings{"Makefile"});
}

TEST_CASE("a floor changes nothing that it does not set, and gives nothing") {
  const std::string own = "workspace: {git: rw, check_new_files: false}\nnetwork: {mode: bridge}";
  const std::string unchanged = stack_of_text(own).policy().describe().str();
  CHECK(under_floor("{}", own).describe().str() == unchanged);
  CHECK(under_floor("workspace: {mode: rw}\npin: off\nnetwork: {mode: bridge}", own)
            .describe()
            .str() == unchanged);
  CHECK(rule_against(under_floor("network: {allow: a.test}", "{}").network, "a.test") ==
        "network.host");
}

TEST_CASE("no mode, list or grant reaches past a floor's hosts") {
  const std::string floor = "network: {allow: [a.test, 'localhost:5432']}";
  for (const std::string mode : {"bridge", "public", "ask", "allowlist"}) {
    NetworkAccess network = under_floor(floor,
                                        "network: {allow: ['*', 'localhost:22'], add_host: "
                                        "'a.test:10.0.0.1', allow_private: true, mode: " +
                                            mode + "}")
                                .network;
    network.granted = {{"b.test"}, {"a.test", 8080}, {"localhost", 5432}};
    CHECK(network.gated());
    CHECK(rule_against(network, "a.test").empty());
    CHECK(rule_against(network, "localhost", 5432).empty());
    CHECK(rule_against(network, "b.test") == kFloorRule);
    CHECK(rule_against(network, "a.test", 8080) == kFloorRule);
    CHECK(rule_against(network, "localhost", 22) == kFloorRule);
    CHECK_FALSE(network.asks_about(*network.check_port("b.test", 443)));
    CHECK(network.known_addresses("a.test").empty());
    CHECK(network.check_address("a.test", 443, *Address::parse("10.0.0.1")));
  }
  CHECK(rule_against(under_floor("network: {allow: []}", "network: {mode: public}").network,
                     "a.test") == kFloorRule);
  CHECK(under_floor("network: {mode: none}", "network: {mode: bridge}").network.is_sealed());
  CHECK(rule_against(under_floor("network: {mode: public}", "network: {allow: a.test}").network,
                     "a.test")
            .empty());
}

TEST_CASE("under a floor of ask, only the user's yes adds a host") {
  NetworkAccess network =
      under_floor("network: {mode: ask, allow: a.test}", "network: {mode: public, allow: b.test}")
          .network;
  CHECK(rule_against(network, "a.test").empty());
  CHECK(network.asks_about(network.check_port("b.test", 443).value()));
  network.granted = {{"b.test"}};
  CHECK(rule_against(network, "b.test").empty());
}

TEST_CASE("a floor's request rules and ban on private addresses take a box off the bridge") {
  const std::string own = "network: {mode: bridge}";
  const NetworkAccess limited =
      under_floor("network: {http: [{host: a.test, methods: GET}]}", own).network;
  CHECK(limited.mode == NetworkMode::any_public);
  CHECK(limited.http.check("a.test", 443, "POST", "/"));
  NetworkAccess network = under_floor("network: {allow_private: false}", own).network;
  network.granted = {{"10.0.0.1", 80}};
  CHECK(network.check_address("10.0.0.1", 80, *Address::parse("10.0.0.1")).value().rule ==
        kFloorRule);
}

}  // namespace
}  // namespace box::policy
