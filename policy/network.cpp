#include "policy/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

const Strings& network_names() {
  static const Strings names{"none", "allowlist", "public", "bridge"};
  return names;
}

bool is_web_port(uint16_t port) {
  return port == 80 || port == 443;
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

std::optional<std::string> host_name(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  if (text.empty() || text.size() > 253 || text.ends_with('.')) return std::nullopt;
  for (const std::string& label : split(text, '.')) {
    if (label.empty() || label.size() > 63 || !is_made_of(label, "-_")) return std::nullopt;
  }
  return lower(text);
}

HostRule HostRule::parse(std::string_view typed, std::string_view what) {
  const auto refuse = [&](std::string_view problem) {
    return UsageError(fmt::format("{}: {}", what, problem));
  };
  std::string_view text = trim(typed);
  const size_t slashes = text.find("://");
  const std::string scheme =
      slashes == std::string_view::npos ? "" : lower(text.substr(0, slashes));
  if (!scheme.empty()) text.remove_prefix(slashes + 3);
  const std::string_view path = text.substr(std::min(text.size(), text.find_first_of("/?#")));
  // The path is dropped, and a second address after it would go with it.
  if (contains(path, " ") || (contains(path, ",") && contains(path, "://")))
    throw refuse("this is several addresses in one; give each by itself, or as a list: [a, b]");
  text.remove_suffix(path.size());
  text.remove_prefix(text.rfind('@') + 1);  // Errors repeat only what is left, so no password.

  if (contains(text, ","))
    throw refuse(fmt::format(
        "'{}' has a comma; give each HOST[:PORT] by itself, or as a list: [a, b]", text));
  if (text.starts_with('-'))
    throw refuse(
        fmt::format("'{}' is not HOST[:PORT]; in a list, put a space after the '-'", text));
  const auto [host, port_text] = cut(text, ':');
  if (Address::parse(host) || Address::parse(text) || text.starts_with('[')) {
    throw refuse(
        fmt::format("'{}' is an address, and the box reaches only names. Name it with --add-host "
                    "NAME:IP, and allow NAME",
                    text));
  }
  const bool wild = host.starts_with("*.");
  const auto name = host == "*" ? "*" : host_name(host.substr(wild ? 2 : 0));
  const uint64_t port = parse_count(port_text).value_or(0);
  if (!name || (contains(text, ":") && (port == 0 || port > UINT16_MAX))) {
    throw refuse(fmt::format(
        "'{}' is not HOST or *.DOMAIN in ASCII, with perhaps a :PORT from 1 to 65535", text));
  }
  if (port == 0 && !has({"", "http", "https", "ws", "wss"}, scheme)) {
    throw refuse(fmt::format("give the port of this {} address, as in {}:PORT", scheme, host));
  }
  if (*name == "localhost") {
    throw refuse(fmt::format("localhost is the box itself; your machine is {}:{}", kUsersMachine,
                             port_text.empty() ? "PORT" : port_text));
  }
  return {(wild ? "*." : "") + *name, static_cast<uint16_t>(port)};
}

bool HostRule::covers(std::string_view name) const {
  return host.starts_with('*') ? name.ends_with(std::string_view(host).substr(1)) : name == host;
}

bool HostRule::covers(std::string_view name, uint16_t wanted) const {
  return covers(name) && (port == 0 ? is_web_port(wanted) : port == wanted);
}

std::string HostRule::str() const {
  return port == 0 ? host : fmt::format("{}:{}", host, port);
}

void NetworkAccess::add_host(std::string_view typed, std::string_view what) {
  const auto [host, text] = cut(typed, contains(typed, "=") ? '=' : ':');
  const auto name = host_name(host);
  const auto address = Address::parse(text);
  if (!name || !address) throw UsageError(fmt::format("{}: '{}' is not NAME:IP", what, typed));
  added_hosts.emplace(*name, *address);
}

std::vector<uint16_t> NetworkAccess::ports() const {
  if (!gated()) return {};
  std::set<uint16_t> all{80, 443};
  for (const HostRule& rule : allow) {
    if (rule.port != 0) all.insert(rule.port);
  }
  return {all.begin(), all.end()};
}

std::optional<Refusal> NetworkAccess::check_name(std::string_view name) const {
  const auto covers = [&](const HostRule& rule) { return rule.covers(name); };
  if (mode == NetworkMode::any_public || std::any_of(allow.begin(), allow.end(), covers))
    return std::nullopt;
  return Refusal{"network.host",
                 fmt::format("the host {0} is not allowed; --allow-host {0} would allow it", name)};
}

std::optional<Refusal> NetworkAccess::check_port(std::string_view name, uint16_t port) const {
  const auto covers = [&](const HostRule& rule) { return rule.covers(name, port); };
  if ((mode == NetworkMode::any_public && is_web_port(port)) ||
      std::any_of(allow.begin(), allow.end(), covers)) {
    return std::nullopt;
  }
  return Refusal{"network.port",
                 fmt::format("port {1} of {0} is not allowed; --allow-host {0}:{1} would allow it",
                             name, port)};
}

std::vector<Address> NetworkAccess::added_addresses(std::string_view name) const {
  std::vector<Address> addresses;
  for (auto [at, end] = added_hosts.equal_range(name); at != end; ++at)
    addresses.push_back(at->second);
  if (addresses.empty() && name == kUsersMachine)
    return {Address::parse("127.0.0.1").value(), Address::parse("::1").value()};
  return addresses;
}

std::optional<Refusal> NetworkAccess::check_address(std::string_view name, uint16_t port,
                                                    const Address& address) const {
  const Scope scope = scope_of(address);
  if (scope == Scope::global) return std::nullopt;
  // Only a rule that names the host counts, and for the user's machine only its very name.
  const bool named = std::any_of(allow.begin(), allow.end(), [&](const HostRule& rule) {
    return rule.covers(name, port) && rule.host != "*" &&
           (name != kUsersMachine || rule.host == name);
  });
  const std::vector<Address> given = added_addresses(name);
  const bool was_given = std::find(given.begin(), given.end(), address) != given.end();
  if (named && (was_given || (allow_private && scope == Scope::local_network))) return std::nullopt;

  Strings fix;
  if (!named) fix.push_back(fmt::format("--allow-host {}:{}", name, port));
  if (!was_given && scope == Scope::special)
    fix.push_back(fmt::format("--add-host {}:{}", name, address.str()));
  if (!was_given && scope == Scope::local_network && !allow_private)
    fix.emplace_back("--allow-private");
  return Refusal{"network.address",
                 fmt::format("{} is at {}, which is not a public address; {} would allow it", name,
                             address.str(), join(fix, " "))};
}

json::Object NetworkAccess::describe() const {
  json::Object fields;
  fields.text("mode", name_of(mode));
  if (!gated()) return fields;
  fields.texts("allow", strings_of(allow, &HostRule::str));
  Strings hosts;
  for (const auto& [name, address] : added_hosts) hosts.push_back(name + ":" + address.str());
  if (!hosts.empty()) fields.texts("add_host", hosts);
  if (allow_private) fields.flag("allow_private", true);
  return fields;
}

}  // namespace box::policy
