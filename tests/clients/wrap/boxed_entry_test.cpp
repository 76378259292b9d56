#include "clients/wrap/boxed_entry.hpp"

#include <algorithm>

#include "config/run_options.hpp"
#include "launcher/mounts/guarded_mounts.hpp"
#include "tests/temp_home.hpp"

namespace box::clients {
namespace {

// A project's folder to box entries in. In a command line, "$P" stands for its path, "$H" for the
// home folder, and "%" for a space within a word.
class ProjectToWrap {
 public:
  ProjectToWrap() {
    for (const char* made : {"docs/inner", "db", "app/.venv", "../home/notes", "../home/repo/.git"})
      make_private_folder(path / made);
    for (const char* file : {"key.pem", "db/a.sqlite", "server.js", "server.py", "app/main.py",
                             "app/pyproject.toml", "../home/key.pem"})
      rewrite_file(path / file, "");
    for (const char* program : {"node", "python", "uv"}) add_program(home / "bin" / program);
    home.set("PATH", (home / "bin").string() + ":/usr/bin:/bin");
  }

  static void add_program(const Path& file) {
    make_private_folder(file.parent_path());
    replace_file(file, "#!/bin/sh\n", 0755);
  }

  BoxedEntry box(const std::string& line, const Variables& env = {}) const {
    const Strings words = strings_of(split(line, ' '), [&](const std::string& word) {
      return replace_all(replace_all(word, "$P/", path.native() + "/"), "%", " ");
    });
    return box_entry({.name = "s",
                      .command = words[0],
                      .args = {words.begin() + 1, words.end()},
                      .env = env,
                      .folder = folder},
                     context);
  }

  // Returns the new entry's arguments without "run" and the name. The options that most entries
  // get are shortened.
  std::string boxed_line(const std::string& line, const Variables& env = {}) const {
    std::string words = join(box(line, env).entry.args, " ").substr(4);
    for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
             {" --name s", ""},
             {"--workspace-from-client --workspace-mode ro", "READ"},
             {"--network ask", "ASK"},
             {" --data --lazy", ""},
             {path, "$P"},
             {home / "home", "$H"}})
      words = replace_all(words, from, to);
    return words;
  }

  void expect(const std::vector<std::pair<std::string, std::string>>& lines) const {
    for (const auto& [line, boxed] : lines) {
      CAPTURE(line);
      CHECK(boxed_line(line) == boxed);
    }
  }

  std::string notes(const std::string& line) const { return join(box(line).notes, "\n"); }

  TempHome home;
  const Path path = home / "project";
  WrapContext context{path / ".mcp.json"};
  std::string folder;
};

TEST_CASE("a package runner's command becomes a SERVER with options") {
  ProjectToWrap().expect({
      {"npx -y a@1.0.0 --flag", "npx://a@1.0.0 READ ASK -- --flag"},
      {"npx -p a b", "npx://a --bin b READ ASK"},
      {"npx -p node@22 -p a -p c b", "npx://a --node 22 --bin b --with c READ ASK"},
      {"bunx a", "npx://a READ ASK"},
      {"pnpm dlx a", "npx://a READ ASK"},
      {"pnpm --silent dlx a", "npx://a READ ASK"},
      {"npm exec --yes a -- --flag", "npx://a READ ASK -- --flag"},
      {"cmd /c npx.cmd -y a", "npx://a READ ASK"},
      {"npx github:team/a", "npx://git+https://github.com/team/a READ ASK"},
      {"env LEVEL=1 npx a", "npx://a READ ASK --env LEVEL"},
      {"sh -c export%LEVEL=1%&&%exec%npx%a%'b%c'", "npx://a READ ASK --env LEVEL -- b c"},
      {"uv tool run --from=a b c", "uvx://a --bin b READ ASK -- c"},
      {"uvx --with b[x,y],c>1,<2 a", "uvx://a --with b[x,y] --with c>1,<2 READ ASK"},
      {"pipx run a", "uvx://a READ ASK"},
      {"uvx --with mcp<2 --python 3.12 a>=1", "uvx://a>=1 --with mcp<2 --python 3.12 READ ASK"},
      {"uvx --from git+https://example.com/a@v1 b",
       "uvx://git+https://example.com/a@v1 --bin b READ ASK"},
  });
}

TEST_CASE("a runner's registry moves into the entry's env") {
  const ProjectToWrap project;
  const BoxedEntry boxed = project.box("npx --registry https://npm.example.com a");
  CHECK(boxed.entry.env.at("npm_config_registry") == "https://npm.example.com");
  CHECK(plan_of(boxed.start).spec.server.image !=
        plan_of(project.box("npx a").start).spec.server.image);
  CHECK(!has(boxed.entry.args, "npm.example.com"));
}

TEST_CASE("a local script or program becomes host://, and is never lazy") {
  const ProjectToWrap project;
  ProjectToWrap::add_program(project.path / "node_modules/.bin/own");
  project.expect({
      {"node ./server.js docs",
       "host://node READ --mount docs:/workspace/docs:rw ASK --data -- ./server.js docs"},
      {"uv --directory app run main.py",
       "host://uv READ ASK --data -- --directory app run main.py"},
      {"npx own --flag", "host://./node_modules/.bin/own READ ASK --data -- --flag"},
      {"sh -c cd%app%&&%python%main.py", "host://python --workspace app ASK --data -- app/main.py"},
      {"sh -c cd%app%&&%uv%run%main.py",
       "host://uv --workspace app ASK --data -- --directory app run main.py"},
      // With no project, uv would download the dependencies at each start.
      {"uv run --with mcp[cli] mcp run server.py",
       "uvx://mcp[cli] --bin mcp READ ASK --data -- run server.py"},
  });
  rewrite_file(project.path / "server.py",
               "# /// script\n# dependencies = [\n#   \"a\",\n#   \"b<2\",\n# ]\n# ///\n");
  CHECK(project.boxed_line("uv run server.py") ==
        "uvx://a --bin python --with b<2 READ ASK --data -- server.py");
  std::filesystem::remove(project.path / "app/.venv");
  CHECK(project.boxed_line("uv --directory app run main.py") ==
        "uvx://./app --bin main.py --workspace app ASK --data");
  CHECK(project.boxed_line("uv run --directory=$P/app serve") ==
        "uvx://$P/app --bin serve --workspace $P/app ASK --data");
  rewrite_file(project.path / "app/.env", "A=1");
  CHECK_CONTAINS(project.notes("uv --directory app run main.py"), "leaves out its .env");
}

TEST_CASE("an entry's PATH finds its program, and runs nothing on the host") {
  const ProjectToWrap project;
  const Path manager = project.path / ".pyenv";
  const std::string marker = project.home / "ran";
  for (const char* program : {"shims/python", "shims/pyenv", "bin/pyenv"}) {
    ProjectToWrap::add_program(manager / program);
    rewrite_file(manager / program, "#!/bin/sh\n: > " + marker + "\n");
  }
  const BoxedEntry boxed = project.box("python server.py", {{"PATH", manager / "shims"}});
  CHECK(boxed.entry.args[1] == "host://" + (manager / "shims/python").string());
  CHECK(project.box("python server.py", {{"PATH", "${workspaceFolder}/.pyenv/shims:${PATH}"}})
            .entry.args[1] == "host://${workspaceFolder}/.pyenv/shims/python");
  CHECK(project.box("python server.py", {{"PATH", "${PATH}:.pyenv/shims"}}).entry.args[1] ==
        "host://python");
  CHECK(boxed.start.run.operands[0] == "host://" + (manager / "shims/python").string());
  CHECK(!exists(status_of(marker)));
}

TEST_CASE("a variable that would steer the host reaches only the box") {
  const ProjectToWrap project;
  CHECK(project.boxed_line("npx a", {{"HOME", "~/notes"}, {"LD_BIND_NOW", "1"}}) ==
        "npx://a READ --mount ${HOME}/notes:${HOME}/notes:rw ASK --env HOME=${HOME}/notes --env "
        "LD_BIND_NOW=1 --lazy");
  CHECK(project.boxed_line("npx a", {{"HOME", "${HOME}"}}) == "npx://a READ ASK");
  CHECK_CONTAINS(project.boxed_line("npx a", {{"DOCKER_TOKEN", "hunter2"}}),
                 "--secret DOCKER_TOKEN=env:BOXED_DOCKER_TOKEN");
  CHECK(!project.box("env PATH=/bin npx a").entry.env.contains("PATH"));
  CHECK_CONTAINS(usage_error([&] {
                   project.box("docker run img", {{"DOCKER_CONTEXT", "other"}});
                 }),
                 "chooses another engine");
  rewrite_file(project.path / ".env", "PATH=bin\n");
  CHECK_CONTAINS(usage_error([&] {
                   box_entry({.name = "s", .command = "npx a", .env_file = ".env"},
                             project.context);
                 }),
                 "its envFile sets PATH");
}

TEST_CASE("a database's URL in a variable is a secret, and its host may change") {
  ProjectToWrap project;
  project.home.set("MINE", "postgres://me:hunter2@db.test/a");
  project.home.set("DATABASE_URL", "postgres://db.test/a");
  for (const std::string value : {"${MINE}", "${DATABASE_URL}", "${input:pg_url}"}) {
    const std::string line = project.boxed_line("npx tavily-mcp " + value);
    CHECK_CONTAINS(line, "ASK");
    CHECK_CONTAINS(line, "-- {secret:S_");
    CHECK(!contains(line, "made-up"));
  }
  CHECK(
      project.box("npx a ${input:pg_url}").start.env.begin()->second.starts_with("postgresql://"));
  CHECK(!contains(project.boxed_line("npx tavily-mcp postgres://me:${A_PASSWORD}@db.test"), "ASK"));
}

TEST_CASE("where the engine can't see this machine, a project is built as a package") {
  ProjectToWrap project;
  project.context.is_engine_local = [](const std::string&) { return false; };
  CHECK_CONTAINS(usage_error([&] { project.box("node server.js"); }), "no Node or Python project");
  rewrite_file(project.path / "package.json", "{}");
  project.expect({
      {"node server.js -v", "npx://. --bin server.js READ ASK --data -- -v"},
      {"uv run --directory app serve", "uvx://./app --bin serve READ ASK --data"},
  });
  CHECK(!contains(project.boxed_line("npx a@1 --token hunter2"), "hunter2"));
}

TEST_CASE("a container keeps what its command gave it, and gets no project") {
  const ProjectToWrap project;
  project.expect({
      {"podman run -i --rm -m 1g --cpus=2 --pids-limit 99 --net none img /docs",
       "docker://img --engine podman --memory 1g --cpus 2 --pids 99 --network none --lazy -- "
       "/docs"},
      {"docker run -v ./docs:/d:ro --mount type=bind,src=$P/db,dst=/e img",
       "docker://img --mount ./docs:/d:ro --mount $P/db:/e:rw ASK --lazy"},
      {"docker run -eX=1 -w /app -u 1000 --tmpfs /run/a img",
       "docker://img --workdir /app --writable /run/a ASK --env X=1 --lazy"},
      {"docker run -p 127.0.0.1:8080:80/tcp img", "docker://img --publish 8080:80 ASK"},
      {"docker run --add-host nas:192.168.1.9 img",
       "docker://img --add-host nas:192.168.1.9 --allow-host nas ASK --lazy"},
      {"docker run --network=host img http://localhost:3000",
       "docker://img ASK --allow-host localhost:3000 --lazy -- http://localhost:3000"},
  });
  const BoxedEntry boxed = project.box("docker run -v memory:/app/data img");
  CHECK(boxed.missing_folders == std::vector{project.home / "data/mcp-box/volumes/memory"});
  CHECK_CONTAINS(boxed.notes.at(0), "docker create -v memory:/v img");
}

TEST_CASE("a project that a container writes is guarded at each start, and not in the entry") {
  const ProjectToWrap project;
  make_private_folder(project.path / ".claude");
  project.expect({
      {"docker run -v .:/w img", "docker://img --workspace . --mount .:/w:rw ASK --lazy"},
      {"docker run -v .:/workspace img", "docker://img --workspace . ASK --lazy"},
      {"docker run -v .:/w:ro img", "docker://img --mount .:/w:ro ASK --lazy"},
  });
  Strings warnings;
  const auto mounts =
      launcher::guarded_mounts(plan_of(project.box("docker run -v .:/w img").start).spec, warnings);
  CHECK(std::ranges::any_of(mounts, [](const launcher::Mount& mount) {
    return mount.target == "/w/.claude" && mount.read_only;
  }));
}

TEST_CASE("a known server asks for its host if the entry shows none") {
  const ProjectToWrap project;
  for (const char* line : {"uvx mcp-atlassian", "uvx mcp-grafana", "uvx postgres-mcp",
                           "npx @modelcontextprotocol/server-postgres"}) {
    CHECK_CONTAINS(project.boxed_line(line, {{"A_URL", "${env:NOT_SET}"}}), "ASK");
    CHECK(!contains(project.boxed_line(line, {{"A_URL", "https://a.test"}}), "ASK"));
  }
}

TEST_CASE("no path that an entry names is dropped in silence") {
  ProjectToWrap project;
  project.context.file = project.home / "home/.cursor/mcp.json";
  const std::string home = project.home / "home";
  const std::string both = "--mount $H/notes:$H/notes:rw --mount $P/docs:$P/docs:rw ASK";
  CHECK_CONTAINS(project.boxed_line("npx a --allowed-dirs ~/notes,$P/docs"),
                 both + " -- --allowed-dirs $H/notes,$P/docs");
  const std::string list = home + "/notes:/usr/lib:" + project.path.string() + "/docs";
  CHECK_CONTAINS(project.boxed_line("npx a", {{"ALLOWED_PATHS", list}}), both);
  CHECK(project.box("npx a", {{"MEMORY_PATH", home + "/new/mem.json"}}).missing_folders ==
        std::vector<Path>{home + "/new"});
  CHECK(project.box("npx a", {{"STORE", "/tmp/no-such-folder/store"}}).missing_folders ==
        std::vector<Path>{follow_links("/tmp/no-such-folder").end});
  CHECK_CONTAINS(project.notes("npx a --store /no-such/store"),
                 "if --store is a path, add a --mount for it");
  CHECK(!contains(project.notes("npx a --zone Europe/Oslo --model team/large-4.1"), "--mount"));
  const BoxedEntry memory =
      project.box("npx @modelcontextprotocol/server-memory", {{"MEMORY_FILE_PATH", "memory.json"}});
  CHECK(has(memory.entry.args,
            "MEMORY_FILE_PATH=" + (Path(launcher::kDataHome) / "memory.json").string()));
  CHECK_CONTAINS(project.notes("npx a --log-file server.log"), "can write the whole project");
}

TEST_CASE("the values of an --env-file stay in it") {
  const ProjectToWrap project;
  rewrite_file(project.path / ".env",
               "# Mine.\r\nA_TOKEN=hunter2\r\nA_URL=https://a.example\r\nN=1\n");
  const BoxedEntry boxed = project.box("docker run --env-file .env img");
  const std::string line = join(boxed.entry.args, " ");
  CHECK_CONTAINS(line, "--allow-host a.example");
  CHECK((!contains(line, "https://a.example") && !contains(line, "N=1")));
  CHECK((!contains(line, "hunter2") && !boxed.entry.env.contains("A_TOKEN")));
  const StartScope scope(boxed.start);
  Strings values;
  for (const config::Secret& secret : plan_of(boxed.start).secrets) values.push_back(secret.read());
  CHECK(values == Strings{"hunter2", "https://a.example", "1"});
}

TEST_CASE("the variables of a client's envFile are passed by name, and are not copied") {
  const ProjectToWrap project;
  rewrite_file(project.path / ".env", "export A_TOKEN='hunter2'\nA_URL=https://a.test # Mine.\n");
  const BoxedEntry boxed = box_entry(
      {.name = "s", .command = "npx a", .env_file = "${workspaceFolder}/.env"}, project.context);
  CHECK_CONTAINS(join(boxed.entry.args, " "), "--allow-host a.test --secret A_TOKEN --env A_URL ");
  CHECK((!boxed.entry.env.contains("A_TOKEN") && boxed.start.env.at("A_TOKEN") == "hunter2"));
}

TEST_CASE("a known server gets just what it needs") {
  const ProjectToWrap project;
  project.expect({
      {"npx tavily-mcp", "npx://tavily-mcp --allow-host api.tavily.com --lazy"},
      {"npx @eslint/mcp", "npx://@eslint/mcp READ --lazy"},
      {"uvx mcp-server-git",
       "uvx://mcp-server-git --git rw --workspace-from-client --track --lazy"},
      {"uvx mcp-server-git . ~/repo",
       "uvx://mcp-server-git --git rw --workspace-from-client --mount ${HOME}/repo:${HOME}/repo:rw "
       "--track --lazy -- . ${HOME}/repo"},
      {"uvx excel-mcp-server ~/notes",
       "uvx://excel-mcp-server --workspace ${HOME}/notes --track --lazy -- ${HOME}/notes"},
      {"docker run --network none ghcr.io/github/github-mcp-server",
       "docker://ghcr.io/github/github-mcp-server --network none --lazy"},
      {"uvx mcp-server-fetch",
       "uvx://mcp-server-fetch --network public --lazy -- --allow-private-ips"},
      {"uvx mcp-server-fetch@1.0", "uvx://mcp-server-fetch@1.0 --network public --lazy"},
      {"npx @playwright/mcp --headless",
       "npx://@playwright/mcp ASK --apt chromium --workspace-from-client --allow-host * --lazy -- "
       "--headless --executable-path=/usr/bin/chromium --no-sandbox"},
      {"npx chrome-devtools-mcp -u http://127.0.0.1:9222",
       "npx://chrome-devtools-mcp ASK --env CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1 --env "
       "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1 --allow-host * --allow-host localhost:9222 "
       "--lazy -- -u "
       "http://127.0.0.1:9222"},
  });
  CHECK(project.box("npx tavily-mcp").notes.empty());
}

TEST_CASE("a folder that an entry names is writable, and a shared file stays portable") {
  ProjectToWrap project;
  project.expect({
      {"npx a .", "npx://a --workspace-from-client ASK -- ."},
      {"npx a docs/inner docs",
       "npx://a READ --mount docs:/workspace/docs:rw ASK -- docs/inner docs"},
      {"npx a db/a.sqlite", "npx://a READ --mount db:/workspace/db:rw ASK -- db/a.sqlite"},
      {"npx a --cert=key.pem", "npx://a READ ASK -- --cert=key.pem"},
      {"npx a --log-file /tmp/no-such.log", "npx://a READ ASK -- --log-file /tmp/no-such.log"},
      {"npx a --log-to-file true", "npx://a READ ASK -- --log-to-file true"},
      {"npx a --mode docs /api/v1", "npx://a READ ASK -- --mode docs /api/v1"},
      {"npx a ${CLAUDE_PROJECT_DIR:-.}",
       "npx://a --workspace ${CLAUDE_PROJECT_DIR:-.} ASK -- ${CLAUDE_PROJECT_DIR:-.}"},
      {"npx a ${workspaceFolder}/docs",
       "npx://a --workspace ${workspaceFolder} --workspace-mode ro --mount "
       "${workspaceFolder}/docs:/workspace/docs:rw ASK -- ${workspaceFolder}/docs"},
      {"npx a $HOME/notes",
       "npx://a READ --mount ${HOME}/notes:${HOME}/notes:rw ASK -- ${HOME}/notes"},
      // A repository gets the workspace's protections.
      {"npx a ~/repo", "npx://a --workspace ${HOME}/repo ASK -- ${HOME}/repo"},
  });
  project.folder = "app";
  CHECK(project.boxed_line("npx a main.py") == "npx://a --workspace . ASK --data -- main.py");

  project.folder.clear();
  project.context.file = project.home / "home/.cursor/mcp.json";
  project.expect({
      {"npx a --key-file ~/key.pem",
       "npx://a READ --mount $H/key.pem:$H/key.pem:ro ASK -- --key-file $H/key.pem"},
      {"npx a ./data", "npx://a --workspace-from-client ASK -- ./data"},
      {"npx a ${workspaceFolder}",
       "npx://a --workspace ${workspaceFolder} ASK -- ${workspaceFolder}"},
      {"npx a . ~/repo",
       "npx://a --workspace-from-client --mount $H/repo:$H/repo:rw --mount "
       "$H/repo/.git:$H/repo/.git:ro ASK -- . $H/repo"},
  });
}

TEST_CASE("the hosts and ports that an entry names are allowed") {
  const ProjectToWrap project;
  for (const auto& [env, hosts] : std::vector<std::pair<Variables, Strings>>{
           {{{"JIRA_URL", "https://team.example.test/wiki"}}, {"team.example.test"}},
           {{{"GITHUB_HOST", "git.example.test"}}, {"git.example.test"}},
           {{{"DB", "postgresql://me:${PASSWORD}@localhost/app"}}, {"localhost:5432"}},
           {{{"DB_HOST", "127.0.0.1"}, {"DB_PORT", "3307"}}, {"localhost:3307"}},
           {{{"DB", "mongodb://a.test:1,b.test/x"}}, {"a.test:1", "b.test:27017"}},
           {{{"DB", "mongodb+srv://c0.ab.example.net"}}, {"*.ab.example.net:27017"}},
           {{{"DB", "Server=tcp:db,1444;User Id=me;Password=${PASSWORD}"}}, {"db:1444"}},
           {{{"DB", "host=db port=5433 user=me"}}, {"db:5433"}},
           {{{"DB", "me:pw@tcp(db:3307)/app"}}, {"db:3307"}},
           {{{"DB", "Data Source=app.db;Mode=ReadOnly"}}, {}},
           {{{"HOST", "0.0.0.0"}, {"A_URL", "https://${input:team}.example.test"}}, {}}}) {
    CHECK(project.box("npx a", env).start.run.options.all(config::kRun.allow_host) == hosts);
  }
  CHECK_CONTAINS(project.boxed_line("npx a http://wiki.corp"), "wiki.corp --allow-private");
}

TEST_CASE("a policy is given to every entry, and no option overrides its network") {
  ProjectToWrap project;
  project.context.policies = {"internet-off"};
  CHECK(project.boxed_line("npx a https://a.test") ==
        "npx://a --policy internet-off READ -- https://a.test");
  CHECK_CONTAINS(project.notes("npx tavily-mcp"), "api.tavily.com, which your policy doesn't");
}

TEST_CASE("a secret is passed by name, and leaves the command line") {
  const ProjectToWrap project;
  CHECK(project.boxed_line("npx a", {{"A_TOKEN", "hunter2"},
                                     {"B_KEY", "${B_KEY:-}"},
                                     {"LEVEL", "debug"},
                                     {"PATH", "/bin"}}) ==
        "npx://a READ ASK --secret A_TOKEN --optional-secret B_KEY --env LEVEL");
  struct Case {
    std::string line, boxed, name, value = "hunter2";
  };
  for (const auto& [line, boxed, name, value] : std::vector<Case>{
           {"docker run -e C_KEY=hunter2 img", "--secret C_KEY", "C_KEY"},
           {"npx a --api-key hunter2", "-- --api-key {secret:S_API_KEY}", "S_API_KEY"},
           {"npx a --token=${MINE}", "-- --token={secret:S_TOKEN}", "S_TOKEN", "${MINE}"},
           {"npx a --header Authorization:%Bearer%hunter2",
            "--header Authorization: Bearer {secret:S_AUTHORIZATION}", "S_AUTHORIZATION"},
           {"npx a https://a.test/sse?key=hunter2", "-- {secret:S_URL}", "S_URL",
            "https://a.test/sse?key=hunter2"},
           {"npx a redis://:hunter2@localhost", "-- {secret:S_URL}", "S_URL",
            "redis://:hunter2@localhost"}}) {
    CHECK_CONTAINS(project.boxed_line(line), boxed);
    CHECK(project.box(line).entry.env[name] == value);
  }
  CHECK(!contains(project.boxed_line("npx a --no-auth stdio --max-tokens 10000"), "secret"));
}

TEST_CASE("the user is told of the tokens and logins that a box lacks") {
  ProjectToWrap project;
  project.home.set("ACME_API_TOKEN", "hunter2");
  project.home.set("OTHER_TOKEN", "hunter3");
  for (const char* folder : {"home/.aws", "home/.config/acme"})
    make_private_folder(project.home / folder);
  CHECK(project.notes("npx acme-mcp") ==
        "it starts with an empty home of its own, without its files in yours\n"
        "if it needs your ACME_API_TOKEN, add --secret ACME_API_TOKEN\n"
        "if it needs your ~/.config/acme, add --mount ~/.config/acme:/home/mcp-box/.config/acme in "
        "place of --data");
  CHECK(has(project.box("npx acme-mcp").entry.args, "--data"));
  rewrite_file(project.home / "home/.bash_logout", "");
  CHECK(!contains(project.notes("bash server.js"), "bash_logout"));
  CHECK_CONTAINS(project.notes("uvx awslabs.cost"), "/home/mcp-box/.aws --unsafe-mount");
  rewrite_file(project.path / "server.js", "process.env.OTHER_TOKEN");
  CHECK_CONTAINS(project.notes("node server.js"), "add --secret OTHER_TOKEN");
  CHECK_CONTAINS(project.notes("npx a ${input:folder}"), "is a path, add a --mount");
}

TEST_CASE("an entry that may run a local copy of its package is boxed only at @latest") {
  const ProjectToWrap project;
  make_private_folder(project.path / "node_modules/installed");
  rewrite_file(project.path / "package.json", R"({"name": "own", "bin": {"tool": "a.js"}})");
  for (const std::string name : {"installed", "own", "tool"}) {
    CHECK_CONTAINS(usage_error([&] { project.box("npx " + name); }), "write " + name + "@latest");
    CHECK(project.boxed_line("npx " + name + "@latest") == "npx://" + name + "@latest READ ASK");
  }
}

TEST_CASE("an entry that would be unsafe or broken in a box is left alone, with the reason") {
  const ProjectToWrap project;
  for (const auto& [line, reason] : std::vector<std::pair<std::string, std::string>>{
           {"/bin/mcp-box run shell", "in a box already"},
           {"no-such-program", "no-such-program"},
           {"npx -y", "names no package"},
           {"npx @playwright/mcp --extension", "a browser of this machine"},
           {"npx a ${userHome}", "your home folder"},
           {"npx a ~/.ssh/new", "your SSH keys"},
           {"uvx mcp-server-sqlite --db-path ~/test.db", "move the file into a folder of its own"},
           {"npx a /dev/zero", "a socket or a device"},
           {"sh -c npx%a%|%tee%log", "does more than start one program"},
           {"docker exec -i db server", "starts its server elsewhere"},
           {"docker run --privileged img", "--privileged has no equal"},
           {"docker run --network mine img", "joins the network mine"},
           {"docker run --env-file missing img", "can't be found"},
           {"docker run -m 1g --memory 2g img", "--memory is given twice"},
           {"docker run -e --rm img", "--env needs its"}}) {
    CAPTURE(line);
    CHECK_CONTAINS(usage_error([&, typed = line] { project.box(typed); }), reason);
  }
  CHECK_CONTAINS(usage_error([&] {
                   project.box("npx a", {{"npm_config_registry", "https://example.com"}});
                 }),
                 "changes how its package is installed");
  CHECK_CONTAINS(usage_error([] { box_entry({.command = "npx a ../docs"}, {}); }),
                 "starts wherever the client does");
}

TEST_CASE("a known server's key is bound where its entry leaves no doubt") {
  const ProjectToWrap project;
  const std::string key = "tok_MadeUp0123456789";
  const auto bound = [&](const std::string& line, const Variables& env) {
    const BoxedEntry boxed = project.box(line, env);
    Strings found = boxed.start.run.options.all(config::kRun.secret_for);
    append(found, boxed.start.run.options.all(config::kRun.secret_in));
    return join(found.empty() ? boxed.notes : found, " ");
  };
  CHECK(bound("npx tavily-mcp", {{"TAVILY_API_KEY", key}}) ==
        "TAVILY_API_KEY=api.tavily.com TAVILY_API_KEY=body:api_key");
  CHECK(bound("npx @upstash/context7-mcp --api-key " + key, {}) == "S_API_KEY=context7.com");
  CHECK(bound("npx mcp-remote https://a.test/mcp --header Authorization:${TOKEN}",
              {{"TOKEN", "Bearer " + key}}) == "TOKEN=a.test");
  CHECK(bound("uvx mcp-atlassian", {{"JIRA_URL", "https://a.test"},
                                    {"JIRA_API_TOKEN", key},
                                    {"CONFLUENCE_URL", "https://b.test/wiki"},
                                    {"CONFLUENCE_API_TOKEN", key}}) ==
        "CONFLUENCE_API_TOKEN=b.test JIRA_API_TOKEN=a.test");
  CHECK_CONTAINS(bound("uvx mcp-atlassian", {{"JIRA_URL", "https://a.test"},
                                             {"JIRA_API_TOKEN", key},
                                             {"CONFLUENCE_URL", "http://b.test"},
                                             {"CONFLUENCE_API_TOKEN", key}}),
                 "holds JIRA_API_TOKEN, as CONFLUENCE_API_TOKEN has the same value");
  const auto gitlab = [&](Variables env) {
    env.emplace("GITLAB_PERSONAL_ACCESS_TOKEN", key);
    return bound("npx @zereight/mcp-gitlab", env);
  };
  CHECK(gitlab({}).ends_with("TOKEN=gitlab.com"));
  CHECK(gitlab({{"GITLAB_PERSONAL_ACCESS_TOKEN", "${UNSET_TOKEN}"}}).ends_with("TOKEN=gitlab.com"));
  CHECK(
      gitlab({{"GITLAB_API_URL", "http://localhost:3000/api"}}).ends_with("TOKEN=localhost:3000"));
  CHECK_CONTAINS(gitlab({{"GITLAB_API_URL", "http://a.test/api"}}), "in plain HTTP");
  CHECK_CONTAINS(gitlab({{"GITLAB_API_URL", "${UNSET_URL}"}}), "from a variable");
  CHECK_CONTAINS(gitlab({{"GITLAB_API_URL", "a.test/api"}}), "not clear from");
  CHECK_CONTAINS(gitlab({{"OTHER_HOST", "${UNSET_NAME}"}}), "a further host");
  CHECK_CONTAINS(gitlab({{"OTHER_URL", "https://a.test"}}), "a further host");
  CHECK_CONTAINS(gitlab({{"NODE_TLS_REJECT_UNAUTHORIZED", "0"}}), "the entry sets NODE_TLS");
  CHECK_CONTAINS(gitlab({{"SPARE_TOKEN", key}}), "SPARE_TOKEN has the same value");
  CHECK_CONTAINS(gitlab({{"GITLAB_PERSONAL_ACCESS_TOKEN", "ab-cd12"}}), "too short");
}

}  // namespace
}  // namespace box::clients
