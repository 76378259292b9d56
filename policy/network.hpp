#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "policy/address.hpp"
#include "policy/refusal.hpp"

namespace box::policy {

// A box reaches the user's own machine under this name.
inline constexpr std::string_view kUsersMachine = "host.docker.internal";

// `allowlist` and `any_public` go through the gate. `bridge` is the engine's own, unchecked
// network.
enum class NetworkMode { none, allowlist, any_public, bridge };

// Throws a UsageError for an unknown name. Here and below, `what` names the option in errors.
NetworkMode parse_network(std::string_view text, std::string_view what);
std::string_view name_of(NetworkMode network);

// Returns the name in lower case with no trailing dot, or nothing if it can't be a host's name.
std::optional<std::string> host_name(std::string_view text);

// Holds one entry of an allow list.
struct HostRule {
  // Reads a URL, or else NAME, *.DOMAIN or * with an optional :PORT. Throws a UsageError.
  static HostRule parse(std::string_view typed, std::string_view what);

  bool covers(std::string_view name) const;
  bool covers(std::string_view name, uint16_t wanted) const;
  std::string str() const;
  bool operator==(const HostRule&) const = default;

  std::string host;
  uint16_t port = 0;  // 0 stands for both 80 and 443.
};

// Decides where a sandbox may connect. It looks up no name: the caller gives it each address.
struct NetworkAccess {
  // Reads NAME:IP, and gives the name that address. Throws a UsageError.
  void add_host(std::string_view typed, std::string_view what);

  // Sets the mode unless one was chosen: `allowlist` if a host is allowed, or else the server's
  // default.
  void settle_mode(NetworkMode servers_default) {
    if (!mode_was_chosen) mode = allow.empty() ? servers_default : NetworkMode::allowlist;
  }

  bool gated() const { return mode == NetworkMode::allowlist || mode == NetworkMode::any_public; }
  // Returns the ports that the gate listens on, in rising order.
  std::vector<uint16_t> ports() const;

  // Each of these three returns nothing if the policy allows that step of a connection.
  std::optional<Refusal> check_name(std::string_view name) const;
  std::optional<Refusal> check_port(std::string_view name, uint16_t port) const;
  std::optional<Refusal> check_address(std::string_view name, uint16_t port,
                                       const Address& address) const;
  // Returns none if the name has to be looked up.
  std::vector<Address> added_addresses(std::string_view name) const;

  json::Object describe() const;

  NetworkMode mode = NetworkMode::none;
  bool mode_was_chosen = false;
  std::vector<HostRule> allow;
  std::multimap<std::string, Address, std::less<>> added_hosts;
  bool allow_private = false;
};

}  // namespace box::policy
