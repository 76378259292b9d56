#include "policy/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

const Strings& network_names() {
  static const Strings names{"none", "allowlist", "ask", "public", "bridge"};
  return names;
}

// Only a rule that names the host counts, and for the user's machine only its very name.
bool any_names(const std::vector<HostRule>& rules, std::string_view host, uint16_t port) {
  return std::ranges::any_of(rules, [&](const HostRule& rule) {
    return rule.covers(host, port) && rule.host != "*" &&
           (host != kUsersMachine || rule.host == host);
  });
}

Refusal floor_refusal(std::string_view target) {
  return {kFloorRule, fmt::format("the administrator's policy does not allow {}, and no option or "
                                  "grant can change that",
                                  target)};
}

std::optional<Refusal> check_own_rules(const NetworkAccess& access, std::string_view host,
                                       uint16_t port) {
  const std::string target = with_port(host, port);
  if (access.is_sealed()) {
    return Refusal{kSealedRule,
                   fmt::format("{} can't be reached, as {} gives the box no network; -n ask in its "
                               "place would let you allow hosts",
                               target, access.chosen_by)};
  }
  const bool is_public =
      access.mode == NetworkMode::any_public && is_web_port(port) && !is_literal(host);
  // Under a floor of `ask`, an option or a policy can allow only the hosts that the floor lists.
  const bool needs_yes = access.floor && access.floor->mode == NetworkMode::ask &&
                         !any_covers(access.floor->allow, host, port);
  if (((is_public || any_covers(access.allow, host, port)) && !needs_yes) ||
      any_covers(access.granted, host, port))
    return std::nullopt;
  if (std::ranges::any_of(access.ignored,
                          [&](const HostRule& rule) { return rule.covers(host); })) {
    return Refusal{kIgnoredRule,
                   fmt::format("{} is not allowed; the server works without it", target)};
  }
  const std::string fix = needs_yes ? "the administrator leaves that to 'mcp-box allow'"
                                    : shell_line({"--allow-host", target}) + " would allow it";
  if (is_literal(host))
    return Refusal{"network.address", fmt::format("{} is not allowed; {}", target, fix)};
  if (port == 0)
    return Refusal{"network.host",
                   fmt::format("the host {} is not allowed; {} on ports 80 and 443", host, fix)};
  return Refusal{"network.port", fmt::format("port {} of {} is not allowed; {}", port, host, fix)};
}

}  // namespace

NetworkMode parse_network(std::string_view text, std::string_view what) {
  const Strings& names = network_names();
  for (size_t at = 0; at < names.size(); ++at) {
    if (names[at] == text) return static_cast<NetworkMode>(at);
  }
  throw UsageError(fmt::format("{}: unknown network '{}'; {}", what, text, suggest(text, names)));
}

std::string_view name_of(NetworkMode network) {
  return network_names()[static_cast<size_t>(network)];
}

PublishedPort PublishedPort::parse(std::string_view typed, std::string_view what) {
  // Docker's own option takes an address first, and people paste that.
  const std::string_view text = typed.substr(typed.starts_with("127.0.0.1:") ? 10 : 0);
  const auto [first, second] = cut(text, ':');
  const uint64_t on_host = parse_count(first).value_or(0);
  const uint64_t in_box = contains(text, ":") ? parse_count(second).value_or(0) : on_host;
  if (std::min(on_host, in_box) == 0 || std::max(on_host, in_box) > UINT16_MAX) {
    throw UsageError(fmt::format(
        "{}: '{}' is not PORT or HOST_PORT:PORT, each from 1 to 65535. Only TCP is published, and "
        "only on your machine's loopback",
        what, typed));
  }
  return {static_cast<uint16_t>(on_host), static_cast<uint16_t>(in_box)};
}

std::string PublishedPort::str() const {
  return fmt::format("{}:{}", on_host, in_box);
}

void NetworkAccess::add_host(std::string_view typed, std::string_view what) {
  const auto [host, text] = cut(typed, contains(typed, "=") ? '=' : ':');
  const auto name = host_name(host);
  const auto address = Address::parse(text);
  if (!name || !address) throw UsageError(fmt::format("{}: '{}' is not NAME:IP", what, typed));
  added_hosts.emplace(*name, *address);
}

std::vector<uint16_t> NetworkAccess::ports() const {
  if (!takes_grants() || (!gated() && granted.empty())) return {};
  std::set<uint16_t> all{80, 443};
  for (const auto* rules : {&allow, &granted}) {
    for (const HostRule& rule : *rules) all.insert(rule.port);
  }
  all.erase(0);
  return {all.begin(), all.end()};
}

std::optional<Refusal> NetworkAccess::check_name(std::string_view name) const {
  if (floor && floor->has_fixed_hosts() && floor->check_name(name)) return floor_refusal(name);
  if (mode == NetworkMode::any_public) return std::nullopt;
  return check_own_rules(*this, name, 0);
}

std::optional<Refusal> NetworkAccess::check_floor(std::string_view host, uint16_t port) const {
  if (!floor || !floor->has_fixed_hosts() || !floor->check_port(host, port)) return std::nullopt;
  return floor_refusal(with_port(host, port));
}

std::optional<Refusal> NetworkAccess::check_port(std::string_view host, uint16_t port) const {
  auto forbidden = check_floor(host, port);
  return forbidden ? forbidden : check_own_rules(*this, host, port);
}

std::vector<Address> NetworkAccess::known_addresses(std::string_view host) const {
  if (const auto literal = Address::parse(host)) return {*literal};
  std::vector<Address> addresses;
  for (auto [at, end] = added_hosts.equal_range(host); at != end; ++at)
    addresses.push_back(at->second);
  if (host == kLocalhost || (addresses.empty() && host == kUsersMachine))
    return loopback_addresses();
  return addresses;
}

std::optional<Refusal> NetworkAccess::check_address(std::string_view host, uint16_t port,
                                                    const Address& address) const {
  const Scope scope = scope_of(address);
  if (scope == Scope::global) return std::nullopt;
  if (floor && (floor->has_fixed_hosts() ? floor->check_address(host, port, address).has_value()
                                         : scope == Scope::local_network && !floor->allow_private))
    return floor_refusal("the address " + address.str());
  const bool named = any_names(allow, host, port);
  const std::vector<Address> given = known_addresses(host);
  const bool was_given = std::find(given.begin(), given.end(), address) != given.end();
  if (was_given && (named || any_names(granted, host, port))) return std::nullopt;
  if (named && allow_private && scope == Scope::local_network) return std::nullopt;

  Strings fix;
  if (!named) fix.push_back(fmt::format("--allow-host {}", with_port(host, port)));
  if (!was_given && scope == Scope::special)
    fix.push_back(fmt::format("--add-host {}:{}", host, address.str()));
  if (!was_given && scope == Scope::local_network && !allow_private)
    fix.emplace_back("--allow-private");
  return Refusal{"network.address",
                 fmt::format("{} is at {}, which is not a public address; {} would allow it", host,
                             address.str(), join(fix, " "))};
}

bool NetworkAccess::decrypts(std::string_view host, uint16_t port) const {
  const auto is_bound = [&](const KeyBinding& key) { return key.host.covers(host, port); };
  return std::ranges::any_of(keys, is_bound) || http.has_rules_for(host, port);
}

std::vector<HostRule> NetworkAccess::decrypted_hosts() const {
  if (!takes_grants()) return {};
  std::vector<HostRule> hosts = http.hosts();
  for (const KeyBinding& key : keys) hosts.push_back(key.host);
  return hosts;
}

json::Object NetworkAccess::describe() const {
  json::Object fields;
  fields.text("mode", name_of(mode));
  const auto described = [](const KeyBinding& key) { return key.describe().str(); };
  if (!keys.empty()) fields.raw("keys", json::array(strings_of(keys, described)));
  if (!http.hosts().empty()) fields.raw("http", http.describe());
  if (!gated()) return fields;
  fields.texts("allow", strings_of(allow, &HostRule::str));
  Strings hosts;
  for (const auto& [name, address] : added_hosts) hosts.push_back(name + ":" + address.str());
  if (!hosts.empty()) fields.texts("add_host", hosts);
  if (allow_private) fields.flag("allow_private", true);
  return fields;
}

}  // namespace box::policy
