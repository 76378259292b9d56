#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace box::policy {

// An IP address. IPv4 is held in its IPv4-mapped form, so the two spellings are one.
struct Address {
  static std::optional<Address> parse(std::string_view text);

  bool is_v4() const;
  std::string str() const;
  bool operator==(const Address&) const = default;

  std::array<uint8_t, 16> bytes{};
};

enum class Scope {
  global,
  local_network,  // What a company or a home uses.
  special,        // Loopback, link-local, multicast, cloud metadata, reserved.
};

Scope scope_of(const Address& address);

}  // namespace box::policy
