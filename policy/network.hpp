#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json/object.hpp"
#include "policy/host_rule.hpp"
#include "policy/http_rules.hpp"
#include "policy/key_binding.hpp"
#include "policy/refusal.hpp"

namespace box::policy {

// `bridge` is the engine's own, unchecked network. In every other mode the gate is the only way
// out.
enum class NetworkMode { none, allowlist, ask, any_public, bridge };

// Throws a UsageError for an unknown name. Here and below, `what` names the option in errors.
NetworkMode parse_network(std::string_view text, std::string_view what);
std::string_view name_of(NetworkMode network);

// This rule refuses every attempt of a box that was given no network in so many words.
inline constexpr const char* kSealedRule = "network.mode";

// This rule refuses what the administrator's policy does not allow.
inline constexpr const char* kFloorRule = "network.floor";

// A refusal has this rule if the server is known to work without the host.
inline constexpr const char* kIgnoredRule = "network.ignored";

// Holds a port of the box that is offered on the host's loopback.
struct PublishedPort {
  // Reads [HOST_PORT:]PORT. Throws a UsageError.
  static PublishedPort parse(std::string_view typed, std::string_view what);

  std::string str() const;

  uint16_t on_host = 0;
  uint16_t in_box = 0;
};

// Decides where a sandbox may connect. It looks up no name: the caller gives it each address.
struct NetworkAccess {
  // Reads NAME:IP, and gives the name that address. Throws a UsageError.
  void add_host(std::string_view typed, std::string_view what);

  // Sets the mode unless one was chosen: `allowlist` if a host is allowed, or else the server's
  // default.
  void settle_mode(NetworkMode servers_default) {
    if (chosen_by.empty()) mode = allow.empty() ? servers_default : NetworkMode::allowlist;
  }

  // Returns true if the mode can't be had without the gate.
  bool gated() const { return mode != NetworkMode::none && mode != NetworkMode::bridge; }
  // Returns true if the user asked for no network, so that no grant applies.
  bool is_sealed() const { return mode == NetworkMode::none && !chosen_by.empty(); }
  bool takes_grants() const { return mode != NetworkMode::bridge && !is_sealed(); }
  // Returns true if the mode itself says which hosts can be reached, with no question to the user.
  bool has_fixed_hosts() const { return mode != NetworkMode::bridge && mode != NetworkMode::ask; }
  bool asks_about(const Refusal& refusal) const {
    return mode == NetworkMode::ask && refusal.rule != kFloorRule;
  }
  // Returns the ports that rules and grants name, with 80 and 443, in rising order.
  std::vector<uint16_t> ports() const;

  // Each of these three returns nothing if that step of a connection is allowed.
  std::optional<Refusal> check_name(std::string_view name) const;
  // A port of 0 stands for a look-up of SRV or TXT records, which only a rule allows.
  std::optional<Refusal> check_port(std::string_view host, uint16_t port) const;
  std::optional<Refusal> check_address(std::string_view host, uint16_t port,
                                       const Address& address) const;
  // Returns nothing unless the floor forbids this, whatever the user allows.
  std::optional<Refusal> check_floor(std::string_view host, uint16_t port) const;
  // Returns none if the host has to be looked up.
  std::vector<Address> known_addresses(std::string_view host) const;

  // The gate decrypts connections to a host that has a bound key or request rules, and no others.
  bool decrypts(std::string_view host, uint16_t port) const;
  std::vector<HostRule> decrypted_hosts() const;

  json::Object describe() const;

  NetworkMode mode = NetworkMode::none;
  std::string chosen_by;  // This names the option or policy that set the mode, if any did.
  std::vector<HostRule> allow;
  // The user allowed these while the server ran. Unlike `allow`, `allow_private` never widens them.
  std::vector<HostRule> granted;
  // The server works without these, so the user is neither asked nor told about them.
  std::vector<HostRule> ignored;
  std::multimap<std::string, Address, std::less<>> added_hosts;
  bool allow_private = false;
  std::vector<KeyBinding> keys;
  HttpRules http;
  // This is the network of the administrator's policy, or null if that does not limit it.
  std::shared_ptr<const NetworkAccess> floor;
};

}  // namespace box::policy
