#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/text/text.hpp"

namespace box::audit {

// Finds how little of many logs must be read to have all their newest records.
class TailFinder {
 public:
  struct Window {
    Strings paths;
    std::string since;  // No record from this time on is left out. It is empty if none is at all.
  };

  explicit TailFinder(const Strings& paths);

  // Chooses the logs whose last `bytes` are to be read. A larger size takes in more logs too, and
  // live ones are always in.
  Window window(uint64_t bytes) const;

 private:
  // Each pair is a log's last time and its path. The time "~" sorts after all others.
  std::vector<std::pair<std::string, std::string>> newest_first_;
};

}  // namespace box::audit
