#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <vector>
#include "policy/address.hpp"

namespace box::policy {

// A box reaches the user's own machine under these two names.
inline constexpr std::string_view kLocalhost = "localhost";
inline constexpr std::string_view kUsersMachine = "host.docker.internal";

// Returns the name in lower case with no trailing dot, or nothing if it can't be a host's name.
std::optional<std::string> host_name(std::string_view text);
// Returns the host that rules and records use for an address. 127.0.0.1 and ::1 are "localhost".
std::string host_at(const Address& address);
// Returns true for "localhost" and for an IP address. No wildcard covers these.
bool is_literal(std::string_view host);
// Returns HOST:PORT, with brackets around an IPv6 address. A port of 0 is left out.
std::string with_port(std::string_view host, uint16_t port);

// Holds one entry of an allow list.
struct HostRule {
  // Reads a URL, or else NAME, IP, *.DOMAIN or * with an optional :PORT. Throws a UsageError, in
  // which `what` names the option.
  static HostRule parse(std::string_view typed, std::string_view what);

  bool covers(std::string_view name) const;
  // A `wanted` port of 0 stands for a look-up, which a rule for any port covers.
  bool covers(std::string_view name, uint16_t wanted) const;
  std::string str() const { return with_port(host, port); }
  bool operator==(const HostRule&) const = default;

  std::string host;
  uint16_t port = 0;  // 0 stands for both 80 and 443.
};

bool any_covers(const std::vector<HostRule>& rules, std::string_view host, uint16_t port);

inline bool is_web_port(uint16_t port) {
  return port == 80 || port == 443;
}

}  // namespace box::policy
