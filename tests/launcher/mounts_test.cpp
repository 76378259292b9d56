#include "launcher/mounts/mounts.hpp"

#include "tests/temp_home.hpp"

namespace box::launcher {
namespace {

TEST_CASE("a user's keys can't be mounted, nor their start-up files be written") {
  const TempHome root;
  const auto refusal = [&](const Path& path, bool writable, bool unsafe = false) {
    const auto rules = MountRules::for_this_user(unsafe, {root / "home/.client"});
    return usage_error([&] { rules.check(root / path, "--mount", writable); });
  };
  CHECK(refusal("home/code", true).empty());
  CHECK_CONTAINS(refusal("home", false), "is your home folder");
  CHECK_CONTAINS(refusal("home/.ssh/config", false), "lies in your SSH keys");
  CHECK_CONTAINS(refusal("settings/gh", false), "is your saved passwords");
  CHECK_CONTAINS(refusal("home/.bashrc", true), "Mount it read-only");
  CHECK(refusal("home/.bashrc", false).empty());
  CHECK_CONTAINS(refusal("home/.client", false), "is a client's settings");
  CHECK(refusal("home/.client/work", true).empty());
  CHECK(refusal("home/.ssh", true, true).empty());
  CHECK_CONTAINS(refusal("state/audit", false, true), "lies in mcp-box's state");
  CHECK_CONTAINS(refusal("two\nlines", false, true), "not one line of UTF-8");
}

TEST_CASE("a mount needs a source, and a place that is free and that the sandbox can spare") {
  const TempFolder root;
  make_private_folder(root / "work/there");
  make_private_folder(root / "data");
  std::filesystem::create_symlink("there", root / "work/link");
  const MountRules rules({}, false);
  const auto refusal = [&](const std::string& typed) {
    Spec spec;
    add_workspace(spec, root / "work", rules, false);
    return usage_error([&] { add_mount(spec, (root / typed).native(), rules, false); });
  };
  CHECK(refusal("data:/workspace/there").empty());
  CHECK_CONTAINS(refusal("missing:/x"), "does not exist");
  CHECK_CONTAINS(refusal("data:/workspace"), "mounted already");
  for (const std::string place : {"/", "/proc/1", "/dev", "/sys", "/x/../.mcp-box"})
    CHECK_CONTAINS(refusal("data:" + place), "the sandbox needs");
  for (const std::string place : {"/workspace/new", "/workspace/link"})
    CHECK_CONTAINS(refusal("data:" + place), "must exist and be no link");
}

TEST_CASE("a mount is writable only if it asks to be, and the policy allows that") {
  const TempFolder root;
  const auto is_writable = [&](const std::string& mode, bool read_only_policy) {
    Spec spec;
    add_mount(spec, root.path().string() + ":/x" + mode, MountRules({}, false), read_only_policy);
    return !spec.mounts.at(0).read_only;
  };
  CHECK(is_writable(":rw", false));
  CHECK_FALSE(is_writable("", false));
  CHECK_FALSE(is_writable(":rw", true));
}

TEST_CASE("only a link in the workspace that leads out of it counts as planted") {
  const TempFolder root;
  make_private_folder(root / "work");
  std::filesystem::create_symlink("../elsewhere", root / "work/out");
  std::filesystem::create_symlink("sub", root / "work/in");
  std::filesystem::create_symlink("elsewhere", root / "own");
  const auto refusal = [&](const char* path) {
    return usage_error([&] { refuse_planted_link(root / path, root / "work", "--mount"); });
  };
  CHECK_CONTAINS(refusal("work/out/file"), "leads out of the workspace");
  CHECK(refusal("work/in").empty());
  CHECK(refusal("own").empty());
}

}  // namespace
}  // namespace box::launcher
