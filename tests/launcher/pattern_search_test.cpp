#include "launcher/mounts/pattern_search.hpp"

#include <algorithm>

#include "tests/support.hpp"

namespace box::launcher {
namespace {

struct SearchedFolder : TempFolder {
  void touch(const Strings& names) const {
    for (const std::string& name : names) {
      make_private_folder((path() / name).parent_path());
      replace_file(path() / name, "");
    }
  }

  Strings news(PatternSearch& search) const {
    Strings names = strings_of(search.update(), [&](const GuardedPath& match) {
      return (match.hidden ? "hide " : "protect ") + match.path.lexically_relative(path()).string();
    });
    std::ranges::sort(names);
    return names;
  }
};

TEST_CASE("patterns are searched at any depth, but not through links or among packages") {
  const SearchedFolder top;
  const SearchedFolder outside;
  outside.touch({".env"});
  top.touch({".env", "a/b/c/d/e/f/.env.local", ".envs/.env", "node_modules/p/.env", ".git/.env",
             "docs/a", "docs/.env", "node_modules/p/key"});
  std::filesystem::create_directory_symlink(outside.path(), top / "out");
  PatternSearch search({{top.path(), "**/.env*", true}, {top.path(), "docs/**"}});
  CHECK(top.news(search) == Strings{"hide .env", "hide .envs", "hide a/b/c/d/e/f/.env.local",
                                    "hide docs/.env", "protect docs"});
  PatternSearch by_name({{top.path(), "**/node_modules/*/key", true}});
  CHECK(top.news(by_name) == Strings{"hide node_modules/p/key"});
}

TEST_CASE("a later search finds only the matches that are new") {
  const SearchedFolder top;
  top.touch({".env", "a/x"});
  PatternSearch search({{top.path(), "**/.env", true}});
  CHECK(top.news(search) == Strings{"hide .env"});
  CHECK(top.news(search).empty());
  top.touch({"a/.env", "new/deep/.env"});
  CHECK(top.news(search) == Strings{"hide a/.env", "hide new/deep/.env"});
}

TEST_CASE("too many matches stop the search, and leave none exposed") {
  const SearchedFolder top;
  for (int number = 0; number <= 200; ++number) top.touch({std::to_string(number) + ".key"});
  CHECK_THROWS_AS(PatternSearch({{top.path(), "*.key", true}}).update(), Failure);
}

}  // namespace
}  // namespace box::launcher
