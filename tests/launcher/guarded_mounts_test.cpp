#include "launcher/mounts/guarded_mounts.hpp"

#include "base/workspace.hpp"
#include "launcher/mounts/reserved_paths.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

// A spec whose workspace is a temporary folder.
struct GuardedWorkspace {
  GuardedWorkspace() {
    make_private_folder(work / "a/b");
    replace_file(work / "a/b/file", "");
  }

  // Returns each mount that guarding adds, as its target and what it does.
  Strings guards() {
    Strings added;
    const std::vector<Mount> mounts = guarded_mounts(spec, warnings);
    for (const Mount& mount : std::span(mounts).subspan(spec.mounts.size())) {
      const bool hides = mount.role == Mount::Role::hiding;
      added.push_back(mount.target + (hides ? " hidden" : mount.read_only ? " ro" : " rw"));
    }
    return added;
  }

  TempFolder root;
  Path work = root / "work";
  Spec spec{.mounts = {{work, kWorkspace, false, Mount::Role::workspace}}};
  Strings warnings;
};

TEST_CASE_METHOD(GuardedWorkspace,
                 "a guard fixes the folders above it, and skips what is missing") {
  spec.guarded = {{work / "a/b/file"}, {work / "missing"}};
  CHECK(guards() == Strings{"/workspace/a/b rw", "/workspace/a rw", "/workspace/a/b/file ro"});
}

TEST_CASE_METHOD(GuardedWorkspace, "a path is hidden in every mount that shows it") {
  spec.mounts.push_back({work / "a/b", "/copy", true});
  spec.guarded = {{work / "a/b/file", true}};
  const Strings added = guards();
  CHECK(has(added, "/workspace/a/b/file hidden"));
  CHECK(has(added, "/copy/file hidden"));
}

TEST_CASE_METHOD(GuardedWorkspace, "hiding wins over protecting, and covers all that lies below") {
  spec.guarded = {{work / "a", true}, {work / "a"}, {work / "a/b/file", true}};
  CHECK(guards() == Strings{"/workspace/a hidden"});
}

TEST_CASE_METHOD(GuardedWorkspace, "a read-only workspace needs only the guards that hide") {
  spec.mounts[0].read_only = true;
  spec.guarded = {{work / "a"}, {work / "a/b/file", true}};
  CHECK(guards() == Strings{"/workspace/a/b/file hidden"});
}

TEST_CASE_METHOD(GuardedWorkspace, "a hidden path can't be mounted elsewhere") {
  spec.mounts.push_back({work / "a/b", "/copy"});
  spec.guarded = {{work / "a", true}};
  CHECK_CONTAINS(usage_error([&] { guards(); }), "a/b is hidden");
}

TEST_CASE_METHOD(GuardedWorkspace, "a guard follows a link within the workspace, and warns") {
  std::filesystem::create_symlink("a", work / "link");
  const bool hides = GENERATE(true, false);
  spec.guarded = {{.path = work / "link", .hidden = hides, .named = true}};
  CHECK(guards() == Strings{hides ? "/workspace/a hidden" : "/workspace/a ro"});
  REQUIRE(warnings.size() == 1);
  CHECK_CONTAINS(warnings[0],
                 hides ? "replace for later runs; hide its" : "remove for later runs; protect its");
  if (!hides) CHECK(reserved_paths(spec) == Strings{"/workspace/a", "/workspace/link"});
}

TEST_CASE_METHOD(GuardedWorkspace, "a link out of the workspace, or in a circle, mounts nothing") {
  make_private_folder(root / "outside/keys");
  spec.mounts.push_back({root / "outside", "/outside", false});
  std::filesystem::create_symlink(root / "outside/keys", work / "out");
  std::filesystem::create_symlink("circle", work / "circle");
  spec.guarded = {{work / "out"}, {work / "circle"}};
  CHECK(guards().empty());
}

TEST_CASE_METHOD(GuardedWorkspace, "a link to a name that can't be mounted stops the launch") {
  replace_file(work / "two\nlines", "");
  std::filesystem::create_symlink("two\nlines", work / "link");
  spec.guarded = {{work / "link"}};
  CHECK_THROWS_AS(guards(), Failure);
}

TEST_CASE_METHOD(GuardedWorkspace, "another server's folder stays writable, but can't be swapped") {
  spec.anchored = {{.source = work / "a/b"}, {.source = work / "missing"}};
  CHECK(guards() == Strings{"/workspace/a/b rw", "/workspace/a rw"});
}

}  // namespace
}  // namespace box::launcher
