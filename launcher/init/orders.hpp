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

  int connection = -1;
  std::array<int, kStreams> streams{};
  std::unique_ptr<char[]> entries;
  uint32_t size = 0;
};

// Connects to mcp-box and reads its orders. Both of these end the process if they fail.
Orders receive_orders();
// Opens the gate's sockets inside the box and hands them to mcp-box, if the orders name any port.
void pass_gate_sockets(const Orders& orders);

}  // namespace box::init
