#include "launcher/mounts/workspace_search.hpp"

#include "base/workspace.hpp"
#include "launcher/mounts/reserved_paths.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

TEST_CASE("the search finds settings below the top, but not in packages or through links") {
  const TempFolder root;
  for (const char* folder : {"work/.vscode/inner/.vscode", "work/a/b/.vscode", "outside/.vscode",
                             "work/node_modules/c/.vscode", "work/repository/.git"})
    make_private_folder(root / folder);
  std::filesystem::create_symlink(root / "outside", root / "work/link");
  const FoundPaths found = search_workspace(root / "work", {.names = {".vscode"}});
  CHECK(found.paths == std::vector{root / "work/repository/.vscode", root / "work/a/b/.vscode"});
  CHECK(found.warnings.empty());
}

TEST_CASE("the search keeps the nearest paths, and says when it leaves some out") {
  const TempFolder root;
  for (int n = 0; n < 110; ++n) make_private_folder(root / "deep" / std::to_string(n) / ".zed");
  make_private_folder(root / "near/.zed");
  const FoundPaths found = search_workspace(root.path(), {.names = {".zed"}});
  REQUIRE(found.paths.size() == 100);
  CHECK(found.paths[0] == root / "near/.zed");
  REQUIRE(found.warnings.size() == 1);
  CHECK_CONTAINS(found.warnings[0], "may not be protected");
}

TEST_CASE("a protected path is reserved in each writable view, unless a mount opens it") {
  const TempFolder root;
  Spec spec{.mounts = {{root.path(), kWorkspace, false, Mount::Role::workspace},
                       {root / "sub", "/sub", false},
                       {root.path(), "/copy", true}},
            .guarded = {{root / "sub/.git"}, {.path = root / ".env", .hidden = true}}};
  CHECK(reserved_paths(spec) == Strings{"/sub/.git", "/workspace/sub/.git"});
  spec.mounts.push_back({root / "sub/.git/lfs", "/sub/.git/lfs", false});
  CHECK(reserved_paths(spec) == Strings{"/workspace/sub/.git"});
  CHECK(reserved_paths({.mounts = {{root.path(), "/a", false}}}) == Strings());
  CHECK(reserved_paths({.mounts = {{root.path(), "/a", true}}}) == std::nullopt);
}

}  // namespace
}  // namespace box::launcher
