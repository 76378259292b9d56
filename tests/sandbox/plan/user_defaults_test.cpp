#include "sandbox/plan/user_defaults.hpp"

#include "config/settings.hpp"
#include "sandbox/plan/policies.hpp"
#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

struct ProjectWithDefaults : TempProject {
  explicit ProjectWithDefaults(const std::string& defaults) {
    write(config::Settings::file(), "defaults:\n" + defaults);
  }

  std::string network_of(const std::string& line) const {
    return std::string(name_of(plan(line).policy.network.mode));
  }

  std::string origin_of(const std::string& line, std::string_view key) const {
    Strings found;
    for (const auto& part : plan(line).origins) {
      if (part.key == key) found.push_back(Path(part.origin).filename());
    }
    return join(found, " ");
  }
};

TEST_CASE("the user's defaults go under an entry's options, and each rule names its origin") {
  const ProjectWithDefaults project(
      "  memory: 1g\n  deny-tool: wipe\n  track: true\n  hide: '**/.env*'\n  policy: {pin: "
      "block}\n");
  const Plan plan = project.plan("shell --workspace $P --deny-tool drop");
  CHECK(plan.spec.memory == uint64_t{1} << 30);
  CHECK((plan.policy.tools.check("wipe") && plan.policy.tools.check("drop")));
  CHECK(plan.policy.pin == policy::PinMode::block);
  CHECK(plan.tracking);
  CHECK(plan.spec.patterns.at(0).pattern == "**/.env*");
  CHECK(project.plan("shell --memory 3g").spec.memory == uint64_t{3} << 30);
  CHECK(project.origin_of("shell", "limits.memory") == "config.yaml:2");
  CHECK(project.origin_of("shell --memory 3g", "limits.memory") == "--memory");
  CHECK(project.origin_of("shell --deny-tool drop", "tools.deny") == "config.yaml:3 --deny-tool");
}

TEST_CASE("a default gives way to an entry's own policy, and to what it can't go with") {
  const ProjectWithDefaults open("  network: public\n  allow-host: a.test\n  git: rw\n");
  CHECK(open.network_of("shell") == "public");
  CHECK(open.plan("shell --policy internet-off").policy.network.is_sealed());
  CHECK(open.network_of("shell --policy trusted") == "bridge");
  CHECK(open.network_of("shell --network bridge") == "bridge");
  for (const std::string defaults :
       {"network: none", "network: public", "policy: internet-off", "policy: trusted"}) {
    const ProjectWithDefaults project("  " + defaults);
    CHECK(project.network_of("shell --allow-host a.test") == "allowlist");
    CHECK(project.network_of("https://a.test/mcp") == "allowlist");
  }
  for (const std::string defaults :
       {"allow-host: a.test", "secret-for: K=a.test", "policy: {network: {allow: a.test}}"}) {
    const ProjectWithDefaults project("  " + defaults);
    CHECK(project.network_of("fetch") == "public");
    CHECK(project.network_of("shell --network bridge") == "bridge");
  }
  CHECK(ProjectWithDefaults("  network: none").network_of("fetch") == "none");
  CHECK(ProjectWithDefaults("  policy: {extends: readonly, pin: warn}")
            .plan("shell --policy readonly")
            .policy.pin == policy::PinMode::block);
}

TEST_CASE("a default is passed over by a server that it can't apply to") {
  const ProjectWithDefaults project(
      "  {track: true, hide: .env, workspace-mode: ro, lazy: true, idle: 1m, node: 22, header: 'A: "
      "b', ask-tool: a}\n");
  for (const std::string line :
       {"shell", "shell -- bash -c id", "docker://a", "https://a.test/mcp"})
    CHECK(project.error(line).empty());
  CHECK(project.plan("npx://a").spec.server.options.node == "22");
  CHECK_CONTAINS(project.error("shell --track"), "--track needs a workspace");
}

TEST_CASE("the user's defaults need no trust in a project, which can't take their lists back") {
  const ProjectWithDefaults project("  {git: rw, deny-tool: wipe, node: 22}\n");
  const Plan plan =
      Plan::from(project.first_server("servers: {a: {server: 'npx://a', deny-tool: null}}"));
  CHECK_FALSE(plan.policy.workspace.git_read_only);
  CHECK(plan.policy.tools.check("wipe"));
  CHECK(plan.spec.server.options.node.empty());
}

TEST_CASE("a project needs trust to loosen a default, and can't clear its hidden paths") {
  const ProjectWithDefaults project(
      "  {workspace-mode: ro, network: none, policy: {pin: block, workspace: {hide: .env}}}");
  const auto server = [&](const std::string& keys) {
    return project.first_server("servers: {a: {server: shell, workspace: ., " + keys + "}}");
  };
  for (const std::string keys :
       {"workspace-mode: rw", "network: ask", "allow-host: a.test", "policy: {pin: warn}"})
    CHECK_CONTAINS(usage_error([&] { server(keys); }), "loosens your default");
  CHECK(Plan::from(server("network: none, policy: {workspace: {hide: null}}"))
            .policy.workspace.hide == Strings{".env"});
}

TEST_CASE("a default path on the host is hidden wherever a server would see it") {
  const ProjectWithDefaults project("  hide: $P/app/secrets");
  const auto hidden_in = [&](const std::string& workspace) {
    Strings paths;
    for (const auto& guarded : project.plan("shell --workspace " + workspace).spec.guarded) {
      if (guarded.hidden) paths.push_back(project.shortened(guarded.path.native()));
    }
    return paths;
  };
  CHECK(hidden_in("$P") == Strings{"$P/app/secrets"});
  CHECK(hidden_in("$P/other").empty());
  CHECK_CONTAINS(project.error("shell --workspace $P/app/secrets/prod"), "can't be mounted");
}

TEST_CASE("a pattern holds in a subfolder of a repository, and behind a link that it spells out") {
  const TempProject project;
  for (const char* name : {".git/HEAD", "config/secrets.yml", "secrets/prod/a", "real/a.pem"})
    project.write(name, "");
  std::filesystem::create_directory_symlink("real", project.path / "certs");
  const auto masked = [&](const std::string& line) {
    Strings paths;
    for (const auto& mount :
         Plan::from(project.invocation(line), Plan::Purpose::dry_run).spec.mounts) {
      if (mount.role == launcher::Mount::Role::hiding && mount.target.starts_with("/workspace"))
        paths.push_back(mount.target);
    }
    return paths;
  };
  CHECK(masked("shell --workspace $P/config --hide **/config/secrets.yml") ==
        Strings{"/workspace/secrets.yml"});
  CHECK(masked("shell --workspace $P --hide certs/*.pem") == Strings{"/workspace/real/a.pem"});
  CHECK_CONTAINS(project.error("shell --workspace $P/secrets/prod --hide **/secrets"),
                 "can't be mounted");
}

TEST_CASE("a mistake in the defaults is refused with its line") {
  CHECK_CONTAINS(ProjectWithDefaults("  lazy: true\n  memory: lots\n").error("shell"),
                 "config.yaml:3: --memory");
  CHECK_CONTAINS(ProjectWithDefaults("  git: rx\n").error("shell"), "config.yaml:2: --git");
  CHECK_CONTAINS(ProjectWithDefaults("  trak: true\n").error("shell"), "did you mean 'track'");
  CHECK_CONTAINS(ProjectWithDefaults("  exec: true\n").error("shell"), "can't suit every server");
}

TEST_CASE("a floor that is there but can't be used is an error, and a missing one is none") {
  const TempProject project;
  const Path file = project.path / "floor.yaml";
  const auto error = [&] { return usage_error([&] { read_floor(file); }); };
  CHECK(read_floor(file) == nullptr);
  CHECK(read_floor(project.path / "missing/floor.yaml") == nullptr);
  for (const char* text :
       {"", "tool: {}", "tools: [", "workspace: {hide: /etc}", "workspace: {hide: 'a,b'}"}) {
    project.write("floor.yaml", text);
    CHECK_CONTAINS(error(), "no server can start until an administrator mends");
  }
  std::filesystem::remove(file);
  std::filesystem::create_symlink("nowhere", file);
  CHECK_FALSE(error().empty());
}

TEST_CASE("a pattern that starts with ** covers the other mounts, and refuses one that it names") {
  const TempProject project;
  project.write("../other/.env", "");
  const std::string line = "shell --workspace $P --hide **/.env* --hide *.key --mount ";
  const Strings searched = strings_of(
      project.plan(line + "$T/other:/other").spec.patterns,
      [&](const auto& each) { return project.shortened((each.folder / each.pattern).native()); });
  CHECK(searched == Strings{"$P/**/.env*", "$P/*.key", "$T/other/**/.env*"});
  CHECK_CONTAINS(project.error(line + "$T/other/.env:/settings"), "can't be mounted");
}

}  // namespace
}  // namespace box::sandbox
