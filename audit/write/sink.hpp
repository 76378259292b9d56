#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace box::audit {

inline constexpr int kFormatVersion = 1;

// Takes a journal's records: a Writer does so for a file, and tests do so in memory.
class Sink {
 public:
  virtual ~Sink() = default;

  // Adds a record with these further JSON members, and returns its `seq`.
  virtual uint64_t append(std::string_view event, std::string_view members) = 0;

  // Writes out all that was appended. Returns the reason if it can't.
  virtual std::optional<std::string> flush() = 0;
};

}  // namespace box::audit
