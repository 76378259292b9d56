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

inline constexpr std::string_view kUsersMachine = "host.docker.internal";

enum class Network { none, allowlist, any_public, bridge };

// `what` names the option in errors, here and below.
Network parse_network(std::string_view text, std::string_view what);
std::string_view name_of(Network network);

// Lower-case, with no trailing dot; nothing if it can't be a host's name.
std::optional<std::string> host_name(std::string_view text);

struct HostRule {
  // NAME, *.DOMAIN or *, then perhaps :PORT; or a URL. Throws a UsageError.
  static HostRule parse(std::string_view typed, std::string_view what);

  bool covers(std::string_view name) const;
  bool covers(std::string_view name, uint16_t wanted) const;
  std::string str() const;
  bool operator==(const HostRule&) const = default;

  std::string host;
  uint16_t port = 0;  // 0 for 80 and 443.
};

// Where a sandbox may connect. Its decisions are pure: names come in already resolved.
struct NetworkAccess {
  // NAME:IP. Throws a UsageError.
  void fix_address(std::string_view typed, std::string_view what);

  // Unless a mode was chosen: the allow list if there is one, else the server's default.
  void settle_mode(Network servers_default) {
    if (!mode_was_chosen) mode = allow.empty() ? servers_default : Network::allowlist;
  }

  bool gated() const { return mode == Network::allowlist || mode == Network::any_public; }
  // Those that the gate listens on, in order.
  std::vector<uint16_t> ports() const;

  std::optional<Refusal> check_name(std::string_view name) const;
  std::optional<Refusal> check_port(std::string_view name, uint16_t port) const;
  std::optional<Refusal> check_address(std::string_view name, uint16_t port,
                                       const Address& address) const;
  // Empty if the name is to be resolved.
  std::vector<Address> fixed_addresses(std::string_view name) const;

  json::Object describe() const;

  Network mode = Network::none;
  bool mode_was_chosen = false;
  std::vector<HostRule> allow;
  std::multimap<std::string, Address, std::less<>> fixed;
  bool allow_private = false;
};

}  // namespace box::policy
