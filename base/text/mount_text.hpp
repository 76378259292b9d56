#pragma once

#include <string>
#include <string_view>

#include "base/os/files.hpp"

namespace box {

// Holds the parts of a value of --mount, which is written SRC:DST[:ro|rw].
struct MountText {
  // Makes SRC absolute, from `folder` if that is given. Throws a UsageError.
  static MountText parse(std::string_view typed, const Path& folder = {});
  std::string str() const;

  Path source;
  std::string target;
  bool read_only = true;
};

}  // namespace box
