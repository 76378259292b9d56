#pragma once

#include <cstdint>
#include <string>

#include "base/os/files.hpp"

namespace box::audit {

struct Verdict {
  enum class State { whole, live, unfinished, damaged };

  State state = State::whole;
  uint64_t records = 0;
  std::string head;
  uint64_t bad_line = 0;
  std::string problem;
  uint64_t expected_at = 0;  // The line that has the expected hash; 0 if none has.
};

// Checks a log's chain. `expected` may be empty.
Verdict verify(const Path& path, std::string_view expected);

}  // namespace box::audit
