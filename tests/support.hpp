#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/text/digest.hpp"
#include "base/text/text.hpp"

#define CHECK_CONTAINS(text, part)                      \
  do {                                                  \
    const std::string checked_text = std::string(text); \
    INFO(checked_text);                                 \
    CHECK(box::contains(checked_text, part));           \
  } while (false)

// This tag hides a test of host:// on macOS, which has no such servers.
#ifdef __APPLE__
#define NEEDS_LINUX "[.]"
#else
#define NEEDS_LINUX ""
#endif

namespace box {

class TempFolder : public FolderRemover {
 public:
  TempFolder()
      : FolderRemover(std::filesystem::canonical(std::filesystem::temp_directory_path()) /
                      ("mcp-box-test-" + random_hex(6))) {
    make_private_folder(path());
  }

  Path operator/(const Path& name) const { return path() / name; }
};

// The text of the UsageError that the action throws; empty if it throws none.
template <typename Action>
std::string usage_error(const Action& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

}  // namespace box
