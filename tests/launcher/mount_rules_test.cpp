#include "launcher/mounts/mount_rules.hpp"

#include "base/os/system.hpp"
#include "tests/temp_home.hpp"

namespace box::launcher {
namespace {

TEST_CASE("a mount may not hold or lie in what is sensitive, through links too") {
  using Rule = MountRules::Sensitive::Rule;
  const TempFolder root;
  for (const char* folder : {"home/.ssh", "state", "project", "links"})
    make_private_folder(root / folder);
  std::filesystem::create_symlink("../home/.ssh", root / "project/keys");
  std::filesystem::create_symlink(root / "state/new", root / "dangling");
  std::filesystem::create_symlink("../state", root / "links/state");
  const std::vector<MountRules::Sensitive> sensitive{{root / "home", "home", Rule::not_over},
                                                     {root / "home/.ssh", "keys", Rule::keep_out},
                                                     {root / "links/state", "state", Rule::never}};
  const auto refusal = [&](const char* path, bool unsafe = false) {
    return usage_error([&] { MountRules(sensitive, unsafe).check(root / path, "-w"); });
  };
  CHECK(refusal("project").empty());
  CHECK(refusal("home/code/new").empty());
  CHECK(refusal("home/.sshx").empty());
  CHECK_CONTAINS(refusal("home/"), "is home");
  CHECK_CONTAINS(refusal(""), "holds home");
  CHECK_CONTAINS(refusal("project/keys/sub"), "lies in keys");
  CHECK_CONTAINS(refusal("project/keys/.."), "is home");
  CHECK_CONTAINS(refusal("missing/../project/keys"), "is keys");
  CHECK_CONTAINS(refusal("links"), "holds a link to state");
  CHECK(refusal("home", true).empty());
  CHECK_CONTAINS(refusal("dangling", true), "lies in state");
}

TEST_CASE("a virtual machine's engine and a Mac's private folders can't be mounted") {
  const TempHome root;
  const auto refusal = [&](const char* path, bool writable = true) {
    return usage_error(
        [&] { MountRules::for_this_user(false).check(root / "home" / path, "-w", writable); });
  };
  for (const char* path : {".docker/run/docker.sock", ".colima/default", ".orbstack/run", ".lima"})
    CHECK_CONTAINS(refusal(path, false), "the engine's socket");
  if (!kIsPortableBuild) return;
  CHECK_CONTAINS(refusal("Library/Keychains/login.keychain-db", false), "your keychains");
  CHECK_CONTAINS(refusal("Library/Application Support/Google", false), "your browser's logins");
  CHECK_CONTAINS(refusal("Library/Containers/com.docker.docker/Data", false), "Docker Desktop");
  CHECK_CONTAINS(refusal("Library/LaunchAgents"), "what your login starts");
  CHECK(!refusal("Library", false).empty());
  CHECK(refusal("Library/LaunchAgents", false).empty());
  CHECK(refusal("Library/Mobile Documents/com~apple~CloudDocs/notes").empty());
}

}  // namespace
}  // namespace box::launcher
