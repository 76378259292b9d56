#include "sandbox/plan/project_trust.hpp"

#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

// Returns why a server with these keys needs --trust, or "" if it does not.
std::string distrust_of(const TempProject& project, const std::string& keys) {
  const std::string text = "servers:\n  a: {server: shell, " + keys + "}";
  const std::string error = usage_error([&] { project.first_server(text); });
  if (!error.empty()) {
    CHECK_CONTAINS(error, "add --trust");
    CHECK(usage_error([&] { project.first_server(text, true); }).empty());
  }
  return project.shortened(error);
}

// Holds values of one option, as YAML.
struct TrustCases {
  Strings safe;
  TextPairs risky;  // Each value has a part of the reason that it needs trust.
};

const std::map<std::string_view, TrustCases>& trust_cases() {
  static const std::map<std::string_view, TrustCases> cases{
      {"workspace",
       {{".", "docs"},
        {{"..", "workspace mounts $T"}, {"out", "mounts $T/outside"}, {".git", "write $P/.git"}}}},
      {"mount",
       {{"'docs:/d:rw'", "'.git:/d'"},
        {{"'../outside:/d'", "mount mounts $T/outside"}, {"'.:/d:rw'", "your machine obeys"}}}},
      {"workspace-from-client", {{"false"}, {{"true", "your client has open"}}}},
      {"workspace-mode", {{"ro", "rw"}}},
      {"workdir", {{"/app"}}},
      {"writable", {{"/app"}}},
      {"user", {{"host"}, {{"image", "may be root"}}}},
      {"optional-secret", {{"'A=file:token'"}, {{"A", "optional-secret reads your variable A"}}}},
      {"secret-for",
       {{},
        {{"'A=a.test'", "secret-for reads your variable A"},
         {"'A=localhost:3000'", "reach your own machine"}}}},
      {"secret-in", {{"'A=body'"}}},
      {"data", {{"true"}}},
      {"header", {{"'X-Team: docs'"}}},
      {"hide", {{".env"}}},
      {"track", {{"true"}}},
      {"audit-results", {{"none", "errors", "all"}}},
      {"git", {{"ro"}, {{"rw", "write .git"}}}},
      {"unsafe-mount", {{"false"}, {{"true", "your home folder and keys"}}}},
      {"network",
       {{"none", "allowlist", "ask", "public"}, {{"bridge", "reaches your own network"}}}},
      {"allow-host",
       {{"a.test"},
        {{"'host.docker.internal:5432'", "reach your own machine"},
         {"'localhost:5432'", "reach your own machine"},
         {"'http://[::1]:80'", "your own machine"},
         {"'93.184.216.34:443'", "the address 93.184.216.34:443"}}}},
      {"publish", {{}, {{"3000", "takes a port of your machine"}}}},
      {"add-host", {{"'a.test:93.184.216.34'"}, {{"'a.test:10.0.0.1'", "the private address"}}}},
      {"allow-private", {{"false"}, {{"true", "reach private addresses"}}}},
      {"env",
       {{"A=1"}, {{"A", "passes on your variable A"}, {"'A=${B:-1}'", "reads your variable B"}}}},
      {"secret",
       {{"'A=file:token'"},
        {{"A", "reads your variable A"},
         {"'A=env:B'", "reads your variable B"},
         {"'A=file:../token'", "secret reads $T/token"},
         {"'A=cmd:true'", "runs the command true"}}}},
      {"policy",
       {{"readonly", "internet-on", "inside.yaml"},
        {{"trusted", "reaches your own network"},
         {"../outside.yaml", "policy reads $T/outside.yaml"}}}},
      {"ask-tool", {{"a"}}},
      {"allow-tool", {{"a"}}},
      {"deny-tool", {{"a"}}},
      {"memory", {{"8g"}, {{"9g", "more memory than 8 GiB"}, {"none", "more memory"}}}},
      {"cpus", {{"64", "none"}}},
      {"pids", {{"4096"}, {{"4097", "more than 4096 processes"}, {"none", "processes"}}}},
      {"max-message", {{"256m"}, {{"257m", "messages over 256 MiB"}}}},
      {"audit-sync", {{"second", "always"}}},
      {"audit-arguments",
       {{"masked"}, {{"full", "puts passwords"}, {"none", "out of your audit log"}}}},
      {"name", {{"b"}}},
      {"bin", {{"b"}}},
      {"node", {{"22"}}},
      {"python", {{"3.12"}}},
      {"with", {{"'mcp<2'"}}},
      {"apt", {{"make"}}},
      {"base", {{}, {{"other", "your registry credentials, in other"}}}},
      {"digest", {{std::string(64, 'a')}}},
      {"registry", {{}, {{"r.test/a", "takes your images from r.test/a"}}}},
      {"ca-cert", {{}, {{"ca.pem", "trust $P/ca.pem"}}}},
      {"engine", {{"docker", "podman"}, {{"./docker", "runs the program"}}}},
      {"transport", {{"auto", "direct", "shared"}, {{"attach", "without the init"}}}},
      {"lazy", {{"true"}}},
      {"idle", {{"1m"}}},
      {"restart", {{"true"}}},
      {"exec", {{"true"}}},
      {"dry-run", {{"true"}}},
  };
  return cases;
}

TEST_CASE("every option of run needs --trust for just the values that loosen something") {
  const TempProject project;
  for (const char* file :
       {"docs/a.yaml", ".git/a.yaml", "inside.yaml", "../outside.yaml", "../outside/a.yaml"})
    project.write(file, "{}");
  std::filesystem::create_directory_symlink("../outside", project.path / "out");
  for (const config::Option& option : config::kRun.all()) {
    const std::string key = std::string(option.name) + ": ";
    INFO("trust_cases() must have a row for " << option.name);
    REQUIRE(trust_cases().contains(option.name));
    const TrustCases& cases = trust_cases().at(option.name);
    CHECK(cases.risky.empty() == (option.trust.needed == config::Option::Trust::Needed::no));
    for (const std::string& value : cases.safe) CHECK(distrust_of(project, key + value) == "");
    for (const auto& [value, reason] : cases.risky)
      CHECK_CONTAINS(distrust_of(project, key + value), reason);
  }
}

TEST_CASE("a policy needs --trust for whatever an option would") {
  const TempProject project;
  for (const auto& [policy, reason] :
       TextPairs{{"limits: {memory: 9g}", "more memory"},
                 {"limits: {pids: null}", "processes"},
                 {"network: {mode: bridge}", "your own network"},
                 {"network: {allow: [host.docker.internal]}", "your own machine"},
                 {"network: {add_host: ['a.test:10.0.0.1']}", "the private address"},
                 {"network: {allow_private: true}", "private addresses"},
                 {"pin: off", "change its tools unseen"},
                 {"workspace: {git: rw}", "write .git"},
                 {"workspace: {protect: null}", "rewrite the files"},
                 {"workspace: {check_new_files: false}", "make the files"},
                 {"extends: ../outside.yaml", "policy reads $T/outside.yaml"}}) {
    project.write("../outside.yaml", "{}");
    CHECK_CONTAINS(distrust_of(project, "policy: {" + policy + "}"), reason);
  }
  CHECK(distrust_of(project,
                    "policy: {limits: {cpus: 9, call_timeout: 1h}, pin: block, "
                    "tools: {allow: [a], ask: [a], deny: [b], read_only: true}, "
                    "rules: [{name: r, rate: 1/s}], workspace: {hide: [a], protect: [b]}}") == "");
}

TEST_CASE("a writable mount of what the host obeys is safe only if something protects that") {
  const TempProject project;
  project.write("app/.vscode/mcp.json", "{}");
  CHECK_CONTAINS(distrust_of(project, "mount: 'app:/a:rw'"), "write $P/app/.vscode");
  CHECK(distrust_of(project, "workspace: app") == "");
  CHECK(distrust_of(project, "mount: 'app:/a:rw', policy: readonly") == "");
}

TEST_CASE("trust is asked once for each line, and only for the file's chosen servers") {
  const TempProject project;
  config::Invocation given = project.with_file(
      "defaults: {git: rw}\nservers:\n  a: {server: shell}\n  b: {server: shell}\n"
      "  c: {server: shell, git: ro}");
  const Strings lines =
      split(project.shortened(usage_error([&] { project_servers(given, {}); })), '\n');
  REQUIRE(lines.size() == 3);
  CHECK(lines[1].starts_with("  $P/mcp-box.yaml:1: git "));

  given.options.add(config::kRun.network, "bridge");
  CHECK(project_servers(given, {"c", "c"}).size() == 1);
}

}  // namespace
}  // namespace box::sandbox
