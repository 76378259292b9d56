#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace box::sandbox {

// Holds the result of one check, which is one line of `mcp-box doctor`.
struct Check {
  std::string name;
  bool passed = false;
  std::string detail;       // This says what was found, and how to fix a failure.
  bool is_limited = false;  // The check has passed, but the user should know what is missing.
};

// Says what a box must be like, as far as a process in it can tell.
struct Boundary {
  unsigned uid = 0;  // This is the uid inside the box.
  uint64_t memory = 0;
  uint64_t pids = 0;
};

// Compares the report that the init printed inside a box with what the box must be like.
std::vector<Check> check_boundary(std::string_view report, const Boundary& wanted);

}  // namespace box::sandbox
