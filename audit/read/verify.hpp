#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::audit {

// Holds what a check of one log's hash chain found.
struct ChainReport {
  // A log with no `stop` record is live while its writer runs, and unfinished afterwards.
  enum class State { whole, live, unfinished, damaged };

  std::string id;
  State state = State::whole;
  uint64_t records = 0;  // This counts the records before any damage.
  std::string head;      // This is the hash of the last of those.
  uint64_t bad_line = 0;
  std::string problem;
  uint64_t expected_at = 0;  // This line has the expected hash. It is 0 if none has.
};

// Checks a log's chain, and looks for a line whose hash is `expected`, which may be empty.
ChainReport verify(const Path& path, std::string_view expected);

// Holds what a check of several logs found.
struct Verification {
  static Verification of(const Strings& paths, std::string_view expected);

  std::vector<ChainReport> logs;
  bool damaged = false;
  bool lacks_expected = false;  // A hash was expected, and no line of any log has it.
};

}  // namespace box::audit
