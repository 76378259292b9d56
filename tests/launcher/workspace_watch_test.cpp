#include "launcher/mounts/workspace_watch.hpp"

#include "base/workspace.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

TEST_CASE("the watch sees a change at the very next call, and tells of it without one") {
  const TempFolder root;
  for (const char* name : {"replaced", "kept", "target"}) replace_file(root / name, "");
  std::filesystem::create_symlink("kept", root / "link");
  const Spec spec{.mounts = {{root.path(), kWorkspace, false, Mount::Role::workspace}},
                  .guarded = {{root / "replaced"}, {root / "link"}, {root / "new/inner"}}};
  Loop loop;
  WorkspaceWatch watch(loop, spec, [&] { loop.stop(); });
  const auto changes = [&] {
    return strings_of(watch.changes(), [](const WorkspaceWatch::Change& change) {
      return change.path.filename().string() + (change.appeared ? " appeared" : " replaced") +
             (change.suspect ? "!" : "");
    });
  };
  replace_file(root / "target", "other");
  CHECK(changes().empty());
  replace_file(root / "replaced", "");
  CHECK(changes() == Strings{"replaced replaced"});
  std::filesystem::remove(root / "link");
  std::filesystem::create_symlink("target", root / "link");
  CHECK(changes() == Strings{"link replaced!"});
  make_private_folder(root / "new/inner");
  loop.run();
  CHECK(changes() == Strings{"inner appeared!"});
}

}  // namespace
}  // namespace box::launcher
