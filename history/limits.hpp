#pragma once

#include <cstdint>

namespace box::history {

// The user's settings can change these.
struct Limits {
  uint64_t max_size = uint64_t{2} << 30;   // One workspace's history may take this much disk.
  uint64_t max_file = uint64_t{10} << 20;  // The bytes of a larger file are not kept.
};

// A file is held in memory while it is stored, so no setting allows a larger one.
inline constexpr uint64_t kLargestFile = uint64_t{256} << 20;

}  // namespace box::history
