#include "launcher/host/host_command.hpp"

#include "base/os/paths.hpp"
#include "tests/sandbox/plan/temp_project.hpp"

namespace box::sandbox {
namespace {

// Adds programs and links to a temporary project. Names start at the folder that holds it.
struct HostScene : TempProject {
  void file(const std::string& name, std::string_view text = "") const { write(home / name, text); }

  void program(const std::string& name, std::string_view text = "") const {
    file(name, text);
    std::filesystem::permissions(home / name, std::filesystem::perms(0755));
  }

  void link(const std::string& name, const std::string& target) const {
    make_private_folder((home / name).parent_path());
    std::filesystem::create_symlink(expanded(target), home / name);
  }

  // Returns what is mounted of the temporary folder for the server's sake.
  std::string shown(std::string_view line) const {
    Strings targets;
    for (const launcher::Mount& mount : plan(line).spec.mounts) {
      if (mount.role != launcher::Mount::Role::system || !is_within(mount.target, home.path()))
        continue;
      CHECK(mount.read_only);
      targets.push_back(shortened(mount.target).substr(3));
    }
    return join(targets, " ");
  }
};

TEST_CASE("a script brings its project, and never a folder of unrelated things", NEEDS_LINUX) {
  const HostScene scene;
  for (const char* name :
       {"home/package.json", "home/a.sh", "home/Downloads/a.sh", "home/tool/a.sh",
        "home/app/package.json", "home/app/dist/a.sh", "home/src/a.sh", "home/src/repo/.git/HEAD",
        "home/mono/pnpm-workspace.yaml", "home/mono/one/package.json", "home/mono/one/a.sh",
        "home/used/node_modules/@a/b/package.json", "home/used/node_modules/@a/b/a.sh",
        "home/.ssh/a.sh"})
    scene.file(name);
  for (const auto& [script, wanted] :
       TextPairs{{"a.sh", "home/a.sh"},
                 {"Downloads/a.sh", "home/Downloads/a.sh"},
                 {"tool/a.sh", "home/tool"},
                 {"app/dist/a.sh", "home/app"},
                 {"src/a.sh", "home/src/a.sh"},
                 {"mono/one/a.sh", "home/mono"},
                 {"used/node_modules/@a/b/a.sh", "home/used/node_modules"}})
    CHECK(scene.shown("host://sh -- $T/home/" + script) == wanted);
  CHECK_CONTAINS(scene.error("host://sh -- $T/home/.ssh/a.sh"), "your SSH keys");
  // Only the script is code. What follows it is the server's own business.
  CHECK(scene.shown("host://sh -- $T/home/tool/a.sh $T/home/app/dist/a.sh") == "home/tool");
  CHECK(scene.shown("host://cat -- $T/home/tool/a.sh").empty());
}

TEST_CASE("an environment brings its Python and its editable project", NEEDS_LINUX) {
  const HostScene scene;
  scene.program("home/pythons/3.12.1/bin/python3");
  scene.file("home/pythons/3.12.1/lib/os.py");
  scene.file("home/pythons/3.12.1/etc/token");
  scene.link("home/pythons/3.12", "3.12.1");
  scene.file("home/venv/pyvenv.cfg", "home = $T/home/pythons/3.12/bin\n");
  scene.link("home/venv/bin/python", "$T/home/pythons/3.12/bin/python3");
  scene.program("home/venv/bin/tool", "#!$T/home/venv/bin/python\n");
  scene.file("home/venv/lib/python3.12/site-packages/a-1.dist-info/direct_url.json",
             R"({"url":"file://$T/home/my%2Dtool","dir_info":{"editable":true}})");
  scene.file("home/my-tool/pyproject.toml");
  scene.link("home/.local/bin/tool", "../../venv/bin/tool");
  CHECK(scene.shown("host://~/.local/bin/tool") ==
        "home/my-tool home/pythons/3.12/bin home/pythons/3.12/lib home/venv");
  CHECK(scene.plan("host://~/.local/bin/tool").spec.command ==
        Strings{scene.home / "home/venv/bin/tool"});
}

TEST_CASE("what a server could have planted in the workspace shows it nothing more", NEEDS_LINUX) {
  const HostScene scene;
  scene.program("home/private/run.sh");
  scene.file("home/private/lib/secret");
  scene.program("home/private/bin/tool");
  scene.link("project/server.sh", "$T/home/private/run.sh");
  scene.link("project/tool", "$T/home/private/bin/tool");
  scene.program("project/script", "#!$T/home/private/run.sh\n");
  for (const std::string rest :
       {"sh --workspace $P -- $P/server.sh", "$P/tool --workspace $P", "$P/script --workspace $P"})
    CHECK_CONTAINS(scene.error("host://" + rest), "a server could have");
  scene.file("project/.venv/pyvenv.cfg", "home = $T/home/private/bin");
  scene.program("project/.venv/bin/python");
  scene.file("project/.venv/lib/python3.12/site-packages/a.dist-info/direct_url.json",
             R"({"url":"file://$T/home/private","dir_info":{"editable":true}})");
  CHECK(scene.shown("host://$P/.venv/bin/python --workspace $P").empty());
}

TEST_CASE("a server can't widen its next start by what it adds or removes", NEEDS_LINUX) {
  const HostScene scene;
  scene.file("home/other/pyproject.toml");
  scene.file("home/other/pyvenv.cfg");
  scene.program("home/other/bin/python");
  const std::string editable = R"({"url":"file://$T/home/other","dir_info":{"editable":true}})";
  scene.file("home/other/lib/python3/site-packages/a.dist-info/direct_url.json", editable);
  scene.link("project/.venv", "$T/home/other");
  CHECK(scene.shown("host://$P/.venv/bin/python --workspace $P") ==
        "home/other/bin home/other/lib home/other/pyvenv.cfg");

  scene.file("home/repo/package.json");
  scene.file("home/repo/sub/a.js");
  scene.file("home/repo/sub/env/pyvenv.cfg");
  scene.program("home/repo/sub/env/bin/python");
  scene.file("home/repo/sub/env/lib/python3/site-packages/a.dist-info/direct_url.json", editable);
  CHECK(scene.shown("host://sh --workspace $T/home/repo/sub -- $T/home/repo/sub/a.js") ==
        "home/repo/package.json");
  CHECK(scene.shown("host://~/repo/sub/env/bin/python --mount ~/repo/sub:$T/home/repo/sub:rw") ==
        "home/repo/sub/env");
}

TEST_CASE("a version manager runs with no folder of the workspace on its PATH", NEEDS_LINUX) {
  HostScene scene;
  scene.program("home/mise/shims/tool");
  scene.program("home/real/bin/tool");
  scene.program("project/bin/mise", "#!/bin/sh\ntouch $T/ran\n");
  scene.program("project/bin/cat", "#!/bin/sh\ntouch $T/ran\n");
  scene.program("home/.local/bin/mise", "#!/bin/sh\necho $T/home/real/bin/$2 | cat\n");
  scene.home.set("PATH", scene.expanded("$P/bin:$T/home/mise/shims:/usr/bin:/bin"));
  CHECK(scene.shown("host://tool --workspace $P") == "home/real/bin/tool");
  CHECK(!exists(status_of(scene.home / "ran")));
}

TEST_CASE("packages, wrappers and linked libraries bring what they need", NEEDS_LINUX) {
  const HostScene scene;
  scene.file("home/app/node_modules/yaml/package.json");
  scene.file("home/app/node_modules/yaml/lib/a.js");
  scene.program("home/app/node_modules/yaml/bin/yaml.js");
  scene.link("home/app/node_modules/.bin/yaml", "../yaml/bin/yaml.js");
  scene.file("home/linked/package.json");
  scene.link("home/app/node_modules/@me/linked", "$T/home/linked");
  CHECK(scene.shown("host://~/app/node_modules/.bin/yaml") == "home/app/node_modules home/linked");

  scene.file("home/venv/pyvenv.cfg");
  scene.program("home/venv/bin/python");
  scene.file("home/code/s.py");
  scene.file("home/code/.env");
  scene.program("home/bin/start", "#!/bin/sh\nexec \"$HOME/venv/bin/python\" ~/code/s.py \"$@\"\n");
  CHECK(scene.shown("host://~/bin/start") == "home/bin/start home/code home/venv");
  CHECK(scene.plan("host://sh -- --env-file=$T/home/code/.env $T/home/code/../code/s.py")
            .spec.args.at(1) == scene.home / "home/code/s.py");
}

TEST_CASE("a program that can't run in a box is refused with the fix", NEEDS_LINUX) {
  const HostScene scene;
  scene.file("home/server.js");
  scene.program("home/loop", "#!$T/home/loop\n");
  CHECK_CONTAINS(scene.error("host://"), "write host://COMMAND");
  CHECK_CONTAINS(scene.error("host://~/server.js"), "name its interpreter");
  CHECK_CONTAINS(scene.error("host://~/missing"), "does not exist");
  CHECK_CONTAINS(scene.error("host://~/loop"), "in a circle");
  CHECK_CONTAINS(scene.error("host://sh --writable /usr"), "use --mount");
  CHECK_CONTAINS(usage_error([&] { scene.first_server("servers: {a: {server: 'host://sh'}}"); }),
                 "add --trust");
}

TEST_CASE("a local server is named after its code", NEEDS_LINUX) {
  using launcher::name_of_host_server;
  CHECK(name_of_host_server("node", {"/a/weather/dist/index.js"}) == "weather");
  CHECK(name_of_host_server("python3.12", {"-u", "-m", "notes.server"}) == "notes.server");
  CHECK(name_of_host_server("uv", {"--directory", "/a/notes", "run", "x"}) == "notes");
  CHECK(name_of_host_server("node", {"./server.js"}) == "node");
  CHECK(name_of_host_server("tool", {"a.js"}) == "tool");
}

}  // namespace
}  // namespace box::sandbox
