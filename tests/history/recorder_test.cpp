#include <sys/stat.h>
#include <unistd.h>

#include "tests/history/tracked_folder.hpp"

namespace box::history {
namespace {

namespace fs = std::filesystem;

std::string bytes_of_history() {
  std::string bytes;
  for (const auto& entry : fs::directory_iterator(Store::folder()))
    bytes += *read_file(entry.path());
  return bytes;
}

TEST_CASE("a call's snapshot has its changes, and not the user's from before it") {
  TrackedFolder folder;
  for (const char* name : {"same", "edited", "gone/deep/file", "users"}) folder.write(name, name);
  folder.begin("a-1");
  folder.write("users", "by hand");
  folder.write("new/by/hand", "");
  CHECK(folder.call([&] {
    folder.write("edited", "EDITED");
    folder.write("same", "same");
    folder.remove("gone");
    make_private_folder(folder.top / "empty");
    fs::create_symlink("/etc", folder.top / "link");
  }) == "changed edited, added empty/, deleted gone/deep/file, added link");
  CHECK(folder.call([] {}).empty());
}

TEST_CASE(
    "an edit that keeps a file's size and time, or goes through another name, is still seen") {
  TrackedFolder folder;
  folder.write("a", "one");
  fs::create_hard_link(folder.top / "a", folder.home / "outside");
  folder.begin("a-1");
  for (const char* text : {"two", "six", "ten"}) {
    CHECK(folder.call([&] {
      const auto time = fs::last_write_time(folder.top / "a");
      folder.write("../outside", text);
      fs::last_write_time(folder.top / "a", time);
    }) == "changed a");
  }
}

TEST_CASE("ignored paths are left out as git would, by the rules from the run's start") {
  TrackedFolder folder;
  folder.write(
      ".gitignore",
      "\xEF\xBB\xBF# note\r\n*.log  \r\n!keep.log\r\nbuild/\r\n/top\r\ncache/**\r\n!cache/x\r\n");
  folder.write("sub/.gitignore", "!*.log\nlocal");
  folder.begin("a-1");
  CHECK(folder.call([&] {
    for (const char* name :
         {"a.log", "keep.log", "build/x", "sub/build", "top", "sub/top", "sub/b.log", "sub/local",
          "local", "cache/x", "cache/y", "sub/.git/HEAD"})
      folder.write(name, "");
    folder.write(".gitignore", "*");
  }) == "changed .gitignore, added cache/x, added keep.log, added local, added sub/b.log, added "
        "sub/build, added sub/top");
  CHECK(folder.call([&] { folder.write("later", ""); }) == "added later");
  CHECK(has(strings_of(folder.store().left_out("a-1"), &LeftOut::path), "build/"));
}

TEST_CASE(
    "a call's .gitignore can't hide the user's files from a later run, but the user's own can") {
  TrackedFolder folder;
  folder.write("src/precious", "1");
  folder.begin("a-1");
  folder.call([&] {
    folder.write(".gitignore", "src\nnode_modules");
    folder.write("node_modules/x", "1");
  });
  folder.end();
  const auto edit_both = [&] {
    folder.write("src/precious", folder.run);
    folder.write("node_modules/x", folder.run);
  };
  for (const char* id : {"a-2", "a-3"}) {
    folder.begin(id);
    CHECK(folder.call(edit_both) == "changed src/precious");
    CHECK(folder.call([&] { folder.write(".gitignore", "*\n#" + folder.run); }) ==
          "changed .gitignore");
    folder.end();
    folder.store().remove_run("a-1");
  }
  folder.write(".gitignore", "node_modules\nsrc\n");
  folder.begin("a-4");
  CHECK(folder.call(edit_both).empty());
}

TEST_CASE("hidden paths and the targets of links are never stored") {
  TrackedFolder folder;
  folder.hidden = {.paths = {"keys"}, .patterns = {"**/.env*"}};
  for (const char* name : {"keys/a", "sub/.env", "../outside/file", ".git/config"})
    folder.write(name, "SECRET");
  folder.write("open", "PUBLIC");
  fs::create_symlink("../outside", folder.top / "out");
  fs::create_symlink("keys/a", folder.top / "key");
  folder.begin("a-1");
  CHECK(folder.call([&] { folder.write("later/.env.local", "SECRET"); }) == "added later/");
  CHECK(contains(bytes_of_history(), "PUBLIC"));
  CHECK_FALSE(contains(bytes_of_history(), "SECRET"));
}

TEST_CASE("equal files are stored once, and a large one not at all") {
  TrackedFolder folder;
  folder.limits.max_file = 200'000;
  for (int copy = 0; copy < 20; ++copy)
    folder.write(std::to_string(copy), std::string(200'000, 'x'));
  folder.write("large", std::string(200'001, 'y'));
  folder.begin("a-1");
  CHECK(folder.store().used_bytes() < 400'000);
  CHECK(folder.call([&] { folder.remove("large"); }) == "deleted large");
  CHECK_CONTAINS(folder.plan("a-1").left_alone.at("large"), "no copy");
}

TEST_CASE("a full history loses its oldest runs, and then fails, but keeps what a call destroyed") {
  TrackedFolder folder;
  folder.limits.max_size = 1 << 20;
  const auto fill = [&](char c) { folder.write("file", std::string(300'000, c)); };
  fill('a');
  folder.begin("a-1");
  folder.call([&] { fill('b'); });
  folder.end();
  folder.begin("a-2");
  folder.call([&] { fill('c'); });
  folder.before_call();
  fill('d');
  CHECK(folder.after_call().trimmed == Strings{"a-1"});
  CHECK(folder.call([&] { fill('e'); }) == "changed file");
  CHECK_CONTAINS(folder.before_call().problem, "larger than its limit of 1 MiB");
  CHECK(folder.store().used_bytes() <= folder.limits.max_size);
  folder.undo("a-2");
  CHECK(folder.text("file") == std::string(300'000, 'b'));
}

TEST_CASE("no run is trimmed for what would not fit anyway, even after a kill") {
  TrackedFolder folder;
  folder.limits.max_size = 1 << 20;
  for (const char* name : {"a", "b"}) folder.write(name, "precious");
  folder.begin("a-1");
  folder.call([&] { folder.remove("a"); });
  folder.end();
  folder.begin("a-2");
  folder.before_call();
  folder.remove("b");
  for (const char c : {'w', 'x', 'y', 'z'})
    folder.write(std::string(1, c), std::string(400'000, c));
  const bool is_killed = GENERATE(false, true);
  if (!is_killed) CHECK_FALSE(folder.after_call().problem.empty());
  folder.kill();
  Store store = folder.store();
  finish_killed_runs(store, folder.limits, folder.is_live());
  for (const char* id : {"a-2", "a-1"}) folder.undo(id);
  CHECK(strings_of(folder.tree(), [](const auto& entry) { return entry.first; }) ==
        Strings{"a", "b"});
}

TEST_CASE("the user's edit of a file with two names is put down to no call") {
  TrackedFolder folder;
  folder.write("one", "1");
  make_private_folder(folder.top / "sub");
  fs::create_hard_link(folder.top / "one", folder.top / "sub/two");
  folder.begin("a-1");
  folder.write("one", "2");
  CHECK(folder.call([] {}).empty());
}

TEST_CASE("a file in a folder that an earlier run added is not taken for a killed call's loss") {
  TrackedFolder folder;
  folder.begin("a-1");
  folder.call([&] { folder.write("d/agents", ""); });
  folder.write("d/users", "");
  folder.end();
  folder.remove("d/users");
  folder.begin("a-2");
  folder.before_call();
  folder.kill();
  folder.begin("a-3");
  CHECK(folder.store().steps("a-2").empty());
}

TEST_CASE("a workspace past the limit is refused before any of it is stored") {
  TrackedFolder folder;
  folder.limits.max_size = 1 << 20;
  folder.write("file", std::string(2 << 20, 'x'));
  CHECK_CONTAINS(why_untrackable(folder.top, folder.limits), "history.max-size");
  CHECK_THROWS_AS(folder.begin("a-1"), Failure);
  CHECK(folder.store().runs().empty());
}

TEST_CASE("what a killed run's open call changed is found by the next to come") {
  TrackedFolder folder;
  folder.write("a", "precious");
  folder.begin("a-1");
  folder.before_call();
  folder.remove("a");
  folder.kill();
  folder.begin("a-2");
  const Step step = folder.store().steps("a-1").at(0);
  CHECK((step.is_late && step.calls == Calls{1}));
  folder.undo("a-1");
  CHECK(folder.text("a") == "precious");
}

TEST_CASE("a snapshot that fails is made up for by the next, and a removed history begins anew") {
  TrackedFolder folder;
  folder.write("a", "one");
  folder.begin("a-1");
  folder.before_call();
  folder.write("a", "two");
  fs::rename(folder.top, folder.home / "away");
  CHECK_THROWS_AS(folder.after_call(), Failure);
  fs::rename(folder.home / "away", folder.top);
  CHECK(TrackedFolder::listed(folder.after_call().changes) == "changed a");
  fs::remove_all(Store::folder());
  CHECK(folder.call([&] { folder.remove("a"); }) == "deleted a");
  folder.undo("a-1");
  CHECK(folder.text("a") == "two");
}

TEST_CASE("a pipe or a bottomless folder can't keep a call's other changes out of the history") {
  TrackedFolder folder;
  folder.write("a", "precious");
  folder.begin("a-1");
  folder.call([&] {
    folder.remove("a");
    REQUIRE(::mkfifo((folder.top / "a").c_str(), 0600) == 0);
    folder.write(join(Strings(kDeepestFolder + 5, "d"), "/"), "");
  });
  CHECK(folder.store().left_out("a-1").at(0).reason == "deep");
  folder.undo("a-1");
  CHECK(folder.text("a") == "precious");
}

}  // namespace
}  // namespace box::history
