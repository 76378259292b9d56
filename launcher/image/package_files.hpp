#pragma once

#include <string>

#include "profiles/package.hpp"

namespace box::launcher {

// Holds the source files of a package from a folder or from git.
struct PackageFiles {
  // Fetches a repository with the user's own git and its credentials, at `locked_commit` if that is
  // not empty. It keeps its files in `scratch`. It blocks, and throws an Error.
  static PackageFiles gather(const profiles::Package& package, const std::string& locked_commit,
                             const Path& scratch);

  Path archive;        // This is a tar file.
  std::string commit;  // This is empty for a folder.
};

}  // namespace box::launcher
