#include "clients/wrap/boxed_entry.hpp"

#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

// A project's folder to box entries in. In a command line, "$P" stands for its path.
class ProjectToWrap {
 public:
  ProjectToWrap() {
    for (const char* folder : {"docs/inner", "repo/.git", "db"}) make_private_folder(path / folder);
    for (const char* file : {"key.pem", "db/a.sqlite"}) rewrite_file(path / file, "");
  }

  BoxedEntry box(const std::string& line, const Variables& env = {}) const {
    const Strings words = split(replace_all(line, "$P", path.native()), ' ');
    return box_entry(
        {.name = "s", .command = words[0], .args = {words.begin() + 1, words.end()}, .env = env},
        path);
  }

  // Returns the new entry's arguments, without "run" and the name.
  std::string boxed_line(const std::string& line, const Variables& env = {}) const {
    const std::string words = join(box(line, env).entry.args, " ");
    return replace_all(replace_all(words.substr(4), " --name s", ""), path.native(), "$P");
  }

  const TempHome home;
  const Path path = home / "project";
};

using LinePairs = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("a runner's command becomes a SERVER with options and mounts") {
  const ProjectToWrap project;
  for (const auto& [line, boxed] : LinePairs{
           {"npx -y a@1.0.0 --flag", "npx://a@1.0.0 -- --flag"},
           {"npx -p a b", "npx://a --bin b"},
           {"uv tool run --from=a b c", "uvx://a --bin b -- c"},
           {"pipx run a", "uvx://a"},
           {"podman run -i --rm -m 1g --cpus=2 --pids-limit 99 --net none img /docs",
            "docker://img --engine podman --memory 1g --cpus 2 --pids 99 --network none -- /docs"},
           // Known servers get what they need, unless the entry has chosen a network or a version.
           {"npx @modelcontextprotocol/server-memory",
            "npx://@modelcontextprotocol/server-memory --data"},
           {"npx tavily-mcp", "npx://tavily-mcp --allow-host api.tavily.com"},
           {"docker run --network none ghcr.io/github/github-mcp-server",
            "docker://ghcr.io/github/github-mcp-server --network none"},
           {"uvx mcp-server-fetch",
            "uvx://mcp-server-fetch --network public -- --allow-private-ips"},
           {"uvx mcp-server-fetch@1.0", "uvx://mcp-server-fetch@1.0 --network public"},
           // The first folder is the workspace, a further one has guards, and a file is read-only.
           {"npx a docs/inner docs", "npx://a --workspace $P/docs -- $P/docs/inner $P/docs"},
           {"npx a docs repo",
            "npx://a --workspace $P/docs --mount $P/repo:$P/repo:rw "
            "--mount $P/repo/.git:$P/repo/.git:ro -- $P/docs $P/repo"},
           {"npx a --cert=key.pem",
            "npx://a --mount $P/key.pem:$P/key.pem:ro -- --cert=$P/key.pem"},
           {"npx a db/a.sqlite", "npx://a --workspace $P/db -- $P/db/a.sqlite"},
           {"npx a --mode docs /api/v1", "npx://a -- --mode docs /api/v1"},
           {"npx a ${workspaceFolder}/docs",
            "npx://a --workspace ${workspaceFolder}/docs -- ${workspaceFolder}/docs"},
           {"docker run -v ./docs:/d:ro --mount type=bind,src=$P/db,dst=/e img",
            "docker://img --mount $P/docs:/d:ro --mount $P/db:/e:rw"}}) {
    CHECK(project.boxed_line(line) == boxed);
  }
}

TEST_CASE("a secret is passed by name, and leaves the command line") {
  const ProjectToWrap project;
  CHECK(project.boxed_line(
            "npx a",
            {{"A_TOKEN", "hunter2"}, {"LEVEL", "debug"}, {"OUT_DIR", "docs"}, {"PATH", "/bin"}}) ==
        "npx://a --secret A_TOKEN --env LEVEL --env OUT_DIR=$P/docs --workspace $P/docs");
  const std::string line = "docker run -e B=2 -e C_KEY=hunter2 img";
  CHECK(project.boxed_line(line, {{"UNNAMED", "1"}}) == "docker://img --env B=2 --secret C_KEY");
  CHECK(project.box(line).entry.env.at("C_KEY") == "hunter2");
}

TEST_CASE("the user is told what a box may still lack") {
  const ProjectToWrap project;
  for (const auto& [line, note] : LinePairs{{"npx a", "it has no network"},
                                            {"npx a key.pem", "key.pem, and not write it"},
                                            {"npx a ${input:folder}", "is a path, add a --mount"},
                                            {"docker run -e A_TOKEN img", "passes A_TOKEN on"}})
    CHECK_CONTAINS(join(project.box(line).notes, "\n"), note);
  CHECK(project.box("npx tavily-mcp").notes.empty());
  CHECK(project.box("docker run --network none img").notes.empty());
}

TEST_CASE("an entry that may run a local copy of its package is boxed only at @latest") {
  const ProjectToWrap project;
  make_private_folder(project.path / "node_modules/installed");
  rewrite_file(project.path / "package.json", R"({"name": "own", "bin": {"tool": "a.js"}})");
  for (const std::string name : {"installed", "own", "tool"}) {
    CHECK_CONTAINS(usage_error([&] { project.box("npx " + name); }), "write " + name + "@latest");
    CHECK(project.boxed_line("npx " + name + "@latest") == "npx://" + name + "@latest");
  }
  CHECK(project.boxed_line("npx other") == "npx://other");
}

TEST_CASE("an entry that would be unsafe or broken in a box is left alone, with the reason") {
  const ProjectToWrap project;
  for (const auto& [line, reason] :
       LinePairs{{"/bin/mcp-box run shell", "in a box already"},
                 {"node server.js", "local script"},
                 {"npx tsx server.ts", "local script"},
                 {"npx -y ./server", "local path"},
                 {"npx -y", "names no package"},
                 {"npx mcp-remote", "remote URL"},
                 {"npx a ${userHome}", "your home folder"},
                 {"npx a /dev/null", "a socket or a device"},
                 {"uvx --with extra a", "--with has no equal"},
                 {"docker run --privileged img", "--privileged has no equal"},
                 {"docker run --network host img", "joins the network host"},
                 {"docker run -v memory:/data img", "volume memory"},
                 {"docker run -m 1g --memory 2g img", "--memory is given twice"},
                 {"docker run -e --rm img", "--env needs its"}}) {
    CAPTURE(line);
    CHECK_CONTAINS(usage_error([&, typed = line] { project.box(typed); }), reason);
  }
  CHECK_CONTAINS(usage_error([&] {
                   project.box("npx a", {{"npm_config_registry", "https://example.com"}});
                 }),
                 "changes how its package is installed");
  CHECK_CONTAINS(usage_error([] { box_entry({.command = "npx a ./docs"}, {}); }),
                 "starts wherever the client does");
}

}  // namespace
}  // namespace box::clients
