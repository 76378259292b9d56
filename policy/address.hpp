#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace box::policy {

// Holds an IP address. IPv4 is held in its IPv4-mapped form, so the two spellings compare equal.
struct Address {
  static std::optional<Address> parse(std::string_view text);

  bool is_v4() const;
  bool is_loopback() const;
  // Returns an IPv4 address as a number, or else 0.
  uint32_t v4_number() const;
  std::string str() const;
  bool operator==(const Address&) const = default;

  std::array<uint8_t, 16> bytes{};
};

// Returns 127.0.0.1 and ::1.
std::vector<Address> loopback_addresses();

// Says from where an address can be reached.
enum class Scope {
  global,
  local_network,  // A company or a home uses these.
  special,        // These are loopback, link-local, multicast, cloud metadata or reserved.
};

Scope scope_of(const Address& address);

}  // namespace box::policy
