#pragma once

#include <array>
#include <memory>
#include <vector>

#include "launcher/init/protocol.hpp"

namespace box::init {

// Holds what mcp-box told the init to do.
struct Orders {
  // Returns the texts that have this tag. They point into `entries`.
  std::vector<char*> list(Tag tag) const;
  bool has(Tag tag) const { return !list(tag).empty(); }

  int connection = -1;
  std::array<int, kStreams> streams{};
  std::unique_ptr<char[]> entries;
  uint32_t size = 0;
};

// Connects to mcp-box and reads its orders. This ends the process if it fails.
Orders receive_orders();

}  // namespace box::init
