#pragma once

#include <string>
#include <vector>

#include "config/options.hpp"

namespace box::config {

// Says how the image of a registry's package was made, so that `mcp-box update` can make it again.
struct PackageRecord {
  // Leaves out a record that can't be read, since the next build writes it anew.
  static std::vector<PackageRecord> all();

  void save() const;
  bool is_saved() const;

  std::string image;
  std::string server;  // This is as the entry has it, with any version or range.
  Options options;
};

}  // namespace box::config
