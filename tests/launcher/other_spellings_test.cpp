// These hold on any file system. To see their other half on Linux, set TMPDIR to a FUSE file system
// that ignores case. A Mac's own folder does.
#include "launcher/mounts/other_spellings.hpp"

#include "base/os/paths.hpp"
#include "base/os/spelling.hpp"
#include "base/os/system.hpp"
#include "base/workspace.hpp"
#include "launcher/mounts/mount_rules.hpp"
#include "launcher/mounts/workspace_search.hpp"
#include "tests/support.hpp"

namespace box::launcher {
namespace {

struct SpelledFolder : TempFolder {
  SpelledFolder() { make_private_folder(path() / "Work/inner/.VSCode"); }

  bool ignores_case() const { return exists(path() / "WORK"); }
};

TEST_CASE("another spelling of a path leads to the stored one, if the file system takes it") {
  const SpelledFolder root;
  CHECK(has_other_spellings(root / "Work/missing") == (kIsMacOs || root.ignores_case()));
  CHECK(stored_spelling(root / "work") == root / (root.ignores_case() ? "Work" : "work"));
  CHECK(stored_spelling(root / "Missing") == root / "Missing");
  if (kIsPortableBuild && root.ignores_case())
    CHECK(follow_links(root / "WORK/INNER/New").end == root / "Work/inner/New");
  const MountRules rules({{root / "Work", "keys", MountRules::Sensitive::Rule::keep_out}}, false);
  CHECK(contains(usage_error([&] { rules.check(root / "wORK/inner", "-w"); }), "lies in keys") ==
        root.ignores_case());
}

TEST_CASE("the search finds settings in another case, where a client would open them") {
  const SpelledFolder root;
  CHECK(search_workspace(root / "Work", {.names = {".vscode"}}).paths.size() ==
        (root.ignores_case() ? 1 : 0));
}

TEST_CASE("a guard that another spelling gets past stops the launch, or warns if it is a default") {
  const SpelledFolder root;
  const bool is_open = has_spellings_past_mounts(root.path());
  CHECK((root.ignores_case() || !is_open));
  const auto outcome = [&](const GuardedPath& guarded) -> std::string {
    Strings warnings;
    try {
      check_other_spellings({.mounts = {{root.path(), kWorkspace, false, Mount::Role::workspace}},
                             .guarded = {guarded}},
                            warnings);
    } catch (const Failure&) {
      return "stops";
    }
    return warnings.empty() ? "" : "warns";
  };
  CHECK(outcome({.path = root / ".env", .hidden = true}) == (is_open ? "stops" : ""));
  CHECK(outcome({.path = root / "Work", .named = true}) == (is_open ? "stops" : ""));
  CHECK(outcome({.path = root / "Work"}) == (is_open ? "warns" : ""));
  CHECK(outcome({.path = root / "missing"}).empty());
}

}  // namespace
}  // namespace box::launcher
