#pragma once

#include <string>

#include "base/text/text.hpp"

namespace box::profiles {

// Says what one entry adds to its server's image. The image's tag covers all of it.
struct ImageOptions {
  // Returns a copy whose lists are sorted and have no repeats. `scheme` is "npx" or "uvx", or empty
  // for a built-in server. Throws a UsageError if a value is malformed or can't apply.
  ImageOptions checked(const std::string& scheme) const;
  // Returns a text that differs whenever the options do. It is empty if none is set.
  std::string fingerprint() const;

  std::string bin;
  std::string node;
  std::string python;
  std::string base;
  Strings with;
  Strings apt;
  std::string dependencies;  // This JSON comes from a lock, and lists all that is installed.
};

// Returns true for a version such as 22 or 3.12.1.
bool is_runtime_version(std::string_view text);
bool is_image_name(std::string_view text);

}  // namespace box::profiles
