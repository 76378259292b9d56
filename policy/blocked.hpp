#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace box::policy {

// Describes an attempt that the gate refused, for the sentence that a failed call gets.
struct Blocked {
  bool operator==(const Blocked&) const = default;

  // Fills in an unknown port, if the text mentions the host as HOST:PORT. A name that is refused
  // never resolves, so the box does not get as far as naming a port.
  void find_port_in(std::string_view text);

  std::string host;
  uint16_t port = 0;
  std::string reason;  // This is empty if `mcp-box allow` would let the attempt through.
};

// Returns one sentence that says what was blocked and how to allow it. `blocked` is not empty.
std::string hint_for(const std::vector<Blocked>& blocked, const std::string& sandbox_name);

}  // namespace box::policy
