#pragma once

#include <memory>
#include <vector>

#include "launcher/init/protocol.hpp"

namespace box::init {

// Holds what mcp-box told the init to do.
class Orders {
 public:
  // Reads the entries that the header announces. This ends the process if it fails.
  Orders(int from, Header header);

  // Returns the texts that have this tag. They point into this object.
  std::vector<char*> list(Tag tag) const;
  bool has(Tag tag) const { return !list(tag).empty(); }

 private:
  uint32_t size_;
  std::unique_ptr<char[]> entries_;
};

// Fills the buffer from a blocking descriptor, or ends the process.
void read_orders(int from, void* into, size_t size);

}  // namespace box::init
