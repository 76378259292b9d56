#include "policy/read_only_hint.hpp"

#include "tests/support.hpp"

namespace box::policy {
namespace {

TEST_CASE("a failed write is traced to its place, in the words of each runtime") {
  const PathContext paths{
      .places = {{"/", "the image", "add {}"}, {"/tmp"}, {"/workspace", "the project", "open it"}},
      .working_folder = "/app",
      .workspace_aliases = {"/home/ada/p"}};
  const auto hint = [&](std::string_view error) { return read_only_hint(error, paths, "now"); };
  for (const char* error : {"OSError: [Errno 30] Read-only file system: '/app/logs/a'",
                            "EROFS: read-only file system, open \"logs/a\"",
                            "mkdir: cannot create directory ‘/app/logs/a’: Read-only file system",
                            "first\nbash: line 1: logs/a: Read-only file system\nlast",
                            "open /app/logs/a: read-only file system"})
    CHECK_CONTAINS(hint(error), "to the image now; to allow it, ask the user to add /app/logs in");
  CHECK_CONTAINS(hint("Read-only file system: '/home/ada/p/a'"), "to the project");
  CHECK_CONTAINS(hint("Read-only file system (os error 30)"), "add /app in");
  CHECK_CONTAINS(hint("Read-only file system: '/data'"), "add /data in");
  CHECK_CONTAINS(hint("Read-only file system: '/a;$(b)/c'"), "add FOLDER in");
  CHECK(hint("Read-only file system: '/tmp/a'").empty());
  CHECK(hint("no such file: '/app/a'").empty());
}

}  // namespace
}  // namespace box::policy
