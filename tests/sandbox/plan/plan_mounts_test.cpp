#include "sandbox/plan/plan_mounts.hpp"

#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

// Returns each mount as SRC:DST:MODE.
Strings mounts_in(const TempProject& project, const Plan& plan) {
  return strings_of(plan.spec.mounts, [&](const launcher::Mount& mount) {
    return project.shortened(
        join({mount.source, mount.target, mount.read_only ? "ro" : "rw"}, ":"));
  });
}

// Returns the guarded paths, with a "-" before each hidden one.
Strings guarded_in(const TempProject& project, const Plan& plan) {
  return strings_of(plan.spec.guarded, [&](const launcher::GuardedPath& guarded) {
    return (guarded.hidden ? "-" : "") + project.shortened(guarded.path.native());
  });
}

TEST_CASE("the workspace is also at its host path, and a further mount is read-only unless rw") {
  const TempProject project;
  for (const char* folder : {"a", "b"}) make_private_folder(project.home / folder);
  const std::string line = "filesystem --workspace $P --mount $T/a:/a --mount $T/b:/b:rw";
  const Plan plan = project.plan(line);
  CHECK(mounts_in(project, plan) ==
        Strings{"$P:/workspace:rw", "$T/a:/a:ro", "$T/b:/b:rw", "$P:$P:rw"});
  CHECK(plan.spec.args == Strings{"/workspace", "/a", "/b", project.path});
  CHECK(plan.policy.paths.normalise((project.path / "x").native()) == "/workspace/x");
  CHECK(mounts_in(project, project.plan(line + " --policy readonly")) ==
        Strings{"$P:/workspace:ro", "$T/a:/a:ro", "$T/b:/b:ro", "$P:$P:ro"});
}

TEST_CASE("--data gives the server a home in the state folder, which is what ~ means to rules") {
  const TempProject project;
  const Plan plan = project.plan("shell --data");
  CHECK(mounts_in(project, plan) == Strings{"$T/state/data/" + plan.key() + ":/data:rw"});
  CHECK(plan.policy.paths.normalise("~/x") == "/data/x");
}

TEST_CASE("what the host obeys in a workspace is guarded, unless the user lifts that") {
  const TempProject project;
  project.write("p.yaml", "workspace: {protect: [Makefile]}");
  const std::string line = "shell --workspace $P --hide .env --policy $P/p.yaml";
  const Strings guarded = guarded_in(project, project.plan(line));
  for (const char* path :
       {"-$P/.env", "$P/.git", "$P/.vscode", "$P/mcp-box.yaml", "$P/Makefile", "$P/p.yaml"})
    CHECK(has(guarded, path));
  CHECK(!has(guarded_in(project, project.plan(line + " --git rw")), "$P/.git"));
  for (const char* policy : {" --policy trusted", " --policy readonly"})
    CHECK(guarded_in(project, project.plan(line + policy)) == Strings{"-$P/.env"});
}

TEST_CASE("a project's server can't rewrite another's policy, or swap its mount for a link") {
  const TempProject project;
  project.write("b.yaml", "{}");
  project.write("docs/a.md", "");
  const Plan plan =
      Plan::from(project.first_server("servers:\n  a: {server: shell, workspace: .}\n"
                                      "  b: {server: shell, policy: b.yaml, mount: 'docs:/docs'}"));
  CHECK(has(guarded_in(project, plan), "$P/b.yaml"));
  REQUIRE(plan.spec.anchored.size() == 1);
  CHECK(plan.spec.anchored[0].source == project.path / "docs");
}

TEST_CASE("a mount that would undo the sandbox, or that makes no sense, is refused") {
  const TempProject project;
  for (const char* folder : {"home/.ssh", "home/bin", "elsewhere"})
    make_private_folder(project.home / folder);
  project.write("file", "");
  std::filesystem::create_directory_symlink(project.home / "elsewhere", project.path / "link");
  for (const auto& [options, message] : TextPairs{
           {"--workspace ~", "is your home folder"},
           {"--mount ~/.ssh:/keys", "your SSH keys"},
           {"--mount ~/bin:/b:rw", "Mount it read-only"},
           {"--workspace $T/state --unsafe-mount", "mcp-box's state"},
           {"--workspace $P/file", "is a file"},
           {"--mount $P/missing:/m", "does not exist"},
           {"--mount $P:m", "with an absolute DST"},
           {"--mount $P:/proc/m", "the sandbox needs /proc/m"},
           {"--mount $P:/m --mount $P/file:/m", "/m is mounted already"},
           {"--hide .env", "--hide needs a workspace"},
           {"--workspace $P --hide ../elsewhere", "is not in the workspace"},
           {"--workspace $P --mount $P/link:/m", "--mount: the link $P/link leads out"},
           {"--workspace $P --policy $P/link/p.yaml", "policy: the link $P/link leads out"},
           {"--workspace $P --secret A=file:$P/link/a", "--secret: the link $P/link leads out"}}) {
    CAPTURE(options);
    CHECK_CONTAINS(project.error("shell " + options), message);
  }
  CHECK(project.error("shell --mount ~/bin:/b").empty());
  CHECK(project.error("shell --mount ~/.ssh:/keys --unsafe-mount").empty());
}

}  // namespace
}  // namespace box::sandbox
