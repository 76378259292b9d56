#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace box::cli {

// One line of `mcp-box doctor`.
struct Check {
  std::string name;
  bool passed = false;
  std::string detail;  // What was found; for a failure, with its cure.
};

// What a box must be like, as far as a process in it can tell.
struct Boundary {
  unsigned uid = 0;  // Inside.
  uint64_t memory = 0;
  uint64_t pids = 0;
};

// Judges the init's report from inside a box.
std::vector<Check> check_boundary(std::string_view report, const Boundary& wanted);

}  // namespace box::cli
