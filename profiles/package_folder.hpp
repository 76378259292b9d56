#pragma once

#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::profiles {

// Lists the files of a local package that go into its image. It leaves out installed dependencies,
// .git, the usual files of secrets, and what the folder's .gitignore files name.
struct PackageFolder {
  // `runtime` is "node" or "python". Throws a UsageError if the folder holds no such package, is
  // too large, or can't be read.
  static PackageFolder read(const Path& root, const std::string& runtime);

  // Returns a hash that changes whenever any of the files does.
  std::string digest() const;

  Path root;
  Strings files;  // These are sorted and relative. A link is listed, and never followed.
};

}  // namespace box::profiles
