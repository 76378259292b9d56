#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace box::audit {

// Finds how little of many logs must be read to have all their newest records.
class Tails {
 public:
  struct Window {
    std::vector<Path> paths;
    std::string since;  // From this time on nothing is missing; empty if nothing is at all.
  };

  explicit Tails(const std::vector<Path>& paths);

  // For reading the last `bytes` of each. Live logs are always in it.
  Window window(uint64_t bytes) const;

 private:
  std::vector<std::pair<std::string, Path>> newest_first_;
};

}  // namespace box::audit
