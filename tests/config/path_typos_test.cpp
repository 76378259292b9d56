#include "config/path_typos.hpp"

#include "tests/support.hpp"

namespace box::config {
namespace {

TEST_CASE("a slip in a path is named, and an ordinary or existing name is left alone") {
  const TempFolder folder;
  for (const char* name : {"keys", "a,b", "app/[id]"}) make_private_folder(folder / name);
  const auto slip = [&](const char* path) {
    return typo_in_path(folder.path(), path).value_or("");
  };
  for (const char* path : {".env,b.key", "a; b", "keys b.key", "a.key .env", "keys/a,keys/b"})
    CHECK_CONTAINS(slip(path), "several paths");
  for (const char* path : {"\u201C.env\u201D", "'.env'", "\u2018.env\u2019", "[\".env\"]"})
    CHECK_CONTAINS(slip(path), "quotes");
  CHECK_CONTAINS(slip("-.env -b.key"), "dash");
  CHECK_CONTAINS(slip("[.env]"), "brackets");
  CHECK_CONTAINS(slip("keys/*.{pem,key}"), "braces");
  CHECK_CONTAINS(slip("!*.pem"), "no exception");
  CHECK_CONTAINS(slip("keys\\a"), "backslash");
  CHECK_CONTAINS(slip(".env\u00A0"), "no-break");
  for (const char* path :
       {".env", "**/*.pem", "a,b", "a,b/.env", "app/[id]", "My Notes/Ann's key", "a-b/c"})
    CHECK(slip(path).empty());
}

}  // namespace
}  // namespace box::config
