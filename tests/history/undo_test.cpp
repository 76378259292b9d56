#include <random>
#include <thread>

#include "history/patch.hpp"
#include "tests/history/tracked_folder.hpp"

namespace box::history {
namespace {

// Makes one change to the workspace, as a careless agent might. One that can't be made is dropped.
void change_at_random(const Path& top, std::mt19937& random) {
  namespace fs = std::filesystem;
  const auto any_path = [&] {
    Path path = top;
    for (size_t depth = random() % 3 + 1; depth > 0 && !is_symlink(path); --depth)
      path /= Strings{"a", "b", "a.b", "-\n"}[random() % 4];
    return path;
  };
  std::error_code dropped;
  const Path path = any_path();
  const auto choice = random() % 7;
  if (choice == 0) fs::remove_all(path, dropped);
  if (choice == 1) fs::rename(path, any_path(), dropped);
  if (choice == 2) fs::create_symlink("missing/" + std::to_string(random() % 3), path, dropped);
  if (choice == 3) fs::create_directories(path, dropped);
  if (choice == 4) fs::permissions(path, static_cast<fs::perms>(0700 | random() % 0100), dropped);
  if (choice > 4)
    std::ofstream(path, std::ios::binary) << std::string(random() % 4, static_cast<char>(random()));
}

TEST_CASE(
    "undoing random calls restores the tree, call by call or at once, and can itself be undone") {
  std::mt19937 random(GENERATE(1U, 2U, 3U, 4U, 5U, 6U));
  TrackedFolder folder;
  const auto change = [&](size_t count) {
    while (count-- > 0) change_at_random(folder.top, random);
  };
  change(60);
  folder.begin("a-1");
  change(10);
  std::vector trees{folder.tree()};
  for (int call = 0; call < 8; ++call) {
    folder.call([&] { change(12); });
    trees.push_back(folder.tree());
  }
  REQUIRE(trees.front() != trees.back());
  const UndoOutcome whole = folder.undo("a-1");
  CHECK(folder.tree() == trees.front());
  CHECK(folder.plan("a-1").restores.empty());
  folder.undo(whole.id);
  CHECK(folder.tree() == trees.back());
  for (uint64_t call = 8; call > 4; --call) {
    folder.undo("a-1", call);
    CHECK(folder.tree() == trees[call - 1]);
  }
  CHECK(folder.plan("a-1").left_alone.empty());
  folder.undo("a-1");
  CHECK(folder.tree() == trees.front());
}

TEST_CASE("the user's random edits between calls are put down to no call") {
  std::mt19937 random(7);
  TrackedFolder folder;
  folder.begin("a-1");
  for (int round = 0; round < 60; ++round) {
    for (int count = 0; count < 8; ++count) change_at_random(folder.top, random);
    CHECK(folder.call([] {}).empty());
  }
  CHECK(folder.store().steps("a-1").size() > 20);
}

TEST_CASE("an undo leaves alone what has changed since, and keeps an edit between two calls") {
  TrackedFolder folder;
  for (const char* name : {"later", "between", "plain"}) folder.write(name, "first");
  folder.begin("a-1");
  folder.call([&] {
    for (const char* name : {"later", "between", "plain", "new/file"}) folder.write(name, "agent");
  });
  folder.write("between", "user");
  folder.call([&] { folder.write("between", "agent again"); });
  folder.write("later", "user");
  folder.write("new/users", "user");
  const UndoPlan plan = folder.plan("a-1");
  CHECK(plan.left_alone == std::map<std::string, std::string>{{"later", "it has changed since"},
                                                              {"new", "it holds other files"}});
  CHECK(plan.restores.at("between").is_partial);
  folder.carry_out(plan);
  CHECK(strings_of(Strings{"later", "between", "plain", "new/file", "new/users"},
                   [&](const std::string& name) { return folder.text(name); }) ==
        Strings{"user", "user", "first", "(missing)", "user"});
}

TEST_CASE("an edit of the user's stays, even if a call once wrote the same") {
  TrackedFolder folder;
  folder.write("a", "first");
  folder.begin("a-1");
  for (const char* text : {"second", "first"}) folder.call([&] { folder.write("a", text); });
  folder.write("a", "second");
  CHECK(folder.plan("a-1").restores.empty());
}

TEST_CASE("an undo does not remove a file that a call moved out of an ignored path", NEEDS_LINUX) {
  TrackedFolder folder;
  folder.write("app/.gitignore", "local.db");
  for (const char* name : {"app/local.db", "app/code"}) folder.write(name, name);
  REQUIRE(FileOrigin::at(AT_FDCWD, folder.top / "app/code").made);
  std::this_thread::sleep_for(
      Milliseconds(40));  // A birth time is only as fine as the clock's tick.
  folder.begin("a-1");
  folder.call([&] {
    std::filesystem::rename(folder.top / "app", folder.top / "moved");
    folder.write("moved/code", "edited");
  });
  folder.undo("a-1");
  CHECK(strings_of(folder.tree(), [](const auto& entry) { return entry.first; }) ==
        Strings{"app", "app/.gitignore", "app/code", "moved", "moved/local.db"});
}

TEST_CASE("an undo writes through no link, and over no edit, that comes after its plan") {
  TrackedFolder folder;
  for (const char* name : {"sub/file", "other"}) folder.write(name, "first");
  make_private_folder(folder.home / "outside");
  folder.begin("a-1");
  folder.call([&] {
    folder.remove("sub/file");
    folder.write("other", "agent");
  });
  const UndoPlan plan = folder.plan("a-1");
  folder.remove("sub");
  std::filesystem::create_directory_symlink("../outside", folder.top / "sub");
  folder.write("other", "the user's");
  CHECK(folder.carry_out(plan).failures.size() == 2);
  CHECK(folder.text("other") == "the user's");
  CHECK_CONTAINS(folder.plan("a-1").left_alone.at("sub/file"), "folder has been replaced");
  CHECK(std::filesystem::is_empty(folder.home / "outside"));
}

TEST_CASE("a file that grew past the limit is restored, and can be had back") {
  TrackedFolder folder;
  folder.limits.max_file = 10;
  folder.write("grown", "small");
  folder.write("large", "large from the start");
  folder.begin("a-1");
  const auto first = folder.tree();
  folder.call([&] {
    folder.write("grown", "far too large to keep");
    std::filesystem::permissions(folder.top / "large", std::filesystem::perms::all);
  });
  const auto second = folder.tree();
  const UndoOutcome outcome = folder.undo("a-1");
  CHECK(folder.tree() == first);
  folder.undo(outcome.id);
  CHECK(folder.tree() == second);
}

TEST_CASE("a patch shows a file's control characters and odd name as text") {
  TrackedFolder folder;
  folder.begin("a-1");
  folder.call([&] {
    folder.write("a\x1b", "\tx\x1b[2J\u202e\r\n");
    folder.write("b", std::string(1, '\0'));
  });
  Store store = folder.store();
  const Changes changes = store.steps("a-1").at(0).changes;
  CHECK_CONTAINS(Patch::of(store, changes[0], false).text,
                 "+++ \"b/a\\033\"\n@@ -0,0 +1,1 @@\n+\tx\\u001b[2J\u202e\r\n");
  CHECK_CONTAINS(Patch::of(store, changes[0], true).text, "+\tx\\u001b[2J\\u202e\\r\n");
  CHECK_CONTAINS(Patch::of(store, changes[1], false).text, "Binary files /dev/null and b/b differ");
}

}  // namespace
}  // namespace box::history
