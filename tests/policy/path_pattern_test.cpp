#include "policy/path_pattern.hpp"

#include "tests/support.hpp"

namespace box::policy {
namespace {

TEST_CASE("a path pattern matches name by name") {
  const auto matching = [](std::string_view pattern) {
    Strings paths{".env",  "a/.env.local", "a/b/.env", "a",     "a/k.pem",
                  "k.pem", "[id]/x",       "i/x",      "a/\xff"};
    std::erase_if(paths,
                  [&](const std::string& path) { return !PathPattern(pattern).matches(path); });
    return join(paths, " ");
  };
  CHECK(matching("**/.env*") == ".env a/.env.local a/b/.env");
  CHECK(matching("*.pem") == "k.pem");
  CHECK(matching("*/*.pem") == "a/k.pem");
  CHECK(matching("a/**/.en?") == "a/b/.env");
  CHECK(matching("a/**") == "a/.env.local a/b/.env a a/k.pem a/\xff");
  CHECK(matching("[id]/*") == "[id]/x i/x");
  CHECK(matching("").empty());
}

TEST_CASE("a path pattern says which folders are worth searching") {
  CHECK(PathPattern("**/.env").may_match_below("a/b"));
  CHECK(PathPattern("a/*/key").may_match_below("a/b"));
  CHECK_FALSE(PathPattern("a/*/key").may_match_below("a/b/c"));
  CHECK_FALSE(PathPattern("*.pem").may_match_below("a"));
}

}  // namespace
}  // namespace box::policy
