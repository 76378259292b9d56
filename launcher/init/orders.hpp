#pragma once

#include <array>

#include "launcher/init/protocol.hpp"

namespace box::init {

// What mcp-box told the init to do.
struct Orders {
  int connection = -1;
  std::array<int, kStreams> streams{};
  char* entries = nullptr;
  uint32_t size = 0;

  // The texts with this tag, then those of `more`, then a null pointer.
  char** list(Tag tag, char** more = nullptr) const;
};

Orders receive_orders();
void pass_gate_sockets(const Orders& orders);

}  // namespace box::init
