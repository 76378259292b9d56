#include "sandbox/plan/plan_remote.hpp"

#include "sandbox/runtime/browser_login.hpp"
#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

Strings hosts_allowed_by(const Plan& plan) {
  return strings_of(plan.policy.network.allow, &policy::HostRule::str);
}

TEST_CASE("a remote server's box reaches one port of one host, and its query stays out of logs") {
  const TempProject project;
  const Plan plan = project.plan("https://MCP.a.test/v1?key=hunter2 --header X-Team:hunter3");
  CHECK(plan.name == "mcp.a.test");
  CHECK(plan.policy.network.mode == policy::NetworkMode::allowlist);
  CHECK(hosts_allowed_by(plan) == Strings{"mcp.a.test:443"});
  CHECK(!plan.policy.tools.reading_tools);
  CHECK(plan.warnings.empty());
  CHECK(!contains(plan.describe(plan.spec.variables).str(), "hunter"));
  CHECK(plan.key() != project.plan("https://mcp.a.test/v2").key());
  CHECK(hosts_allowed_by(project.plan("http://[::1]:8/")) == Strings{"localhost:8"});

  const auto private_address = policy::Address::parse("10.0.0.1").value();
  CHECK(plan.policy.network.check_address("mcp.a.test", 443, private_address));
}

TEST_CASE("a remote server's URL, headers and arguments are checked, and no error repeats a key") {
  const TempProject project;
  for (const auto& [line, part] :
       TextPairs{{"http://a.test/?k=hunter2", "only for localhost"},
                 {"http://localhost.a.test/", "only for localhost"},
                 {"http://10.0.0.1/", "only for localhost"},
                 {"https://me:hunter2@a.test/", "a password"},
                 {"https://a.test\\hunter2", "a backslash"},
                 {"https://*.a.test/", "one host"},
                 {"https:///mcp", "one host"},
                 {"https://a.test:0/", "from 1 to 65535"},
                 {"https://a.test/?k={secret:K}", "add --secret K"},
                 {"https://a.test --header A:{secret:K}", "add --secret K"},
                 {"https://a.test --header hunter2", "'NAME: VALUE'"},
                 {"https://a.test --header A:hunter2\r\nB:c", "one line"},
                 {"https://a.test --header Host:b.test", "sets Host itself"},
                 {"https://a.test --network none", "use -n allowlist"},
                 {"https://a.test --network bridge", "use -n allowlist"},
                 {"https://a.test --policy internet-off", "use -n allowlist"},
                 {"https://a.test -- hunter2", "argument 1 is not"},
                 {"https://a.test -- --scope", "needs a value"},
                 {"https://a.test -- log-in --callback-port=65536", "from 1 to 65535"},
                 {"shell --header A:b", "is for https:// servers"},
                 {"remote", "URL as SERVER"}}) {
    CAPTURE(line);
    CHECK_CONTAINS(project.error(line), part);
    CHECK(!contains(project.error(line), "hunter2"));
  }
  CHECK_CONTAINS(project.error("https://a.test --secret K -- --client-id {secret:K}"),
                 "write the ID itself");
  CHECK(callback_port_in({"--sse", "--callback-port", "3118"}) == 3118);
}

TEST_CASE("a secret in a header or in the query is bound to the remote server, and only to that") {
  const TempProject project;
  const Plan plan = project.plan(
      "https://a.test:8/{secret:P}?k={secret:Q} --header A:{secret:H} --header B:{secret:H} "
      "--header C:{secret:P} --secret H --secret P --secret Q --secret UNUSED");
  const Strings bindings = strings_of(plan.policy.network.keys, [](const policy::KeyBinding& key) {
    return key.name + "=" + key.host.str() + (key.in_query ? " query" : "") +
           (key.in_body ? " body" : "");
  });
  CHECK(bindings == Strings{"H=a.test:8", "Q=a.test:8 query"});
}

TEST_CASE("a project's remote server gets none of its folders, and a local one needs trust") {
  const TempProject project;
  const Plan plan = Plan::from(project.first_server(
      "defaults: {workspace: ., header: 'A: b'}\nservers: {far: {server: 'https://a.test'}}"));
  REQUIRE(plan.spec.mounts.size() == 1);
  CHECK(plan.spec.mounts[0].role == launcher::Mount::Role::data);
  for (const std::string url : {"http://localhost:8/", "https://10.0.0.1/"}) {
    CHECK_CONTAINS(
        usage_error([&] { project.first_server("servers: {far: {server: '" + url + "'}}"); }),
        "add --trust");
  }
}

TEST_CASE("a browser is given only a web page, and a local one only if the box may reach it") {
  const policy::NetworkAccess network{.mode = policy::NetworkMode::allowlist,
                                      .allow = {{"localhost", 8}}};
  for (const char* link : {"https://login.a.test/?a=$(b)&c", "http://127.0.0.1:8/authorize"})
    CHECK(reason_not_to_open(link, network).empty());
  for (const char* link :
       {"file:///etc/passwd", "javascript:alert(1)", "vscode://a/b", "--flag", "", "http://a.test/",
        "https://a.test/ --flag", "https://a.test@10.0.0.1/", "http://localhost:9/",
        "https://10.0.0.1/", "https://0x7f.1/", "https://2130706433/", "https://a.localhost/"}) {
    CAPTURE(link);
    CHECK(!reason_not_to_open(link, network).empty());
  }
}

}  // namespace
}  // namespace box::sandbox
