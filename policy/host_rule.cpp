#include "policy/host_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/text.hpp"
#include "base/text/units.hpp"

namespace box::policy {
namespace {

// An IPv6 address has colons of its own, and needs brackets only before a port.
size_t end_of_host(std::string_view text) {
  if (Address::parse(text)) return text.size();
  return std::min(text.size(), text.find(':', text.starts_with('[') ? text.find(']') : 0));
}

std::optional<std::string> host_pattern(std::string_view text) {
  if (text == "*") return "*";
  if (text.starts_with("*.")) {
    const auto domain = host_name(text.substr(2));
    return domain ? std::optional("*." + *domain) : std::nullopt;
  }
  const auto address = Address::parse(text);
  return address ? host_at(*address) : host_name(text);
}

}  // namespace

std::optional<std::string> host_name(std::string_view text) {
  if (text.ends_with('.')) text.remove_suffix(1);
  // A name that starts with a dash would be an option in the commands that we suggest.
  if (text.empty() || text.size() > 253 || text.ends_with('.') || text.starts_with('-'))
    return std::nullopt;
  for (const std::string& label : split(text, '.')) {
    if (label.empty() || label.size() > 63 || !is_made_of(label, "-_")) return std::nullopt;
  }
  return lower(text);
}

std::string host_at(const Address& address) {
  const std::string text = address.str();
  // A connection to 0.0.0.0 or :: also leads to the machine itself.
  return has({"127.0.0.1", "::1", "0.0.0.0", "::"}, text) ? std::string(kLocalhost) : text;
}

bool is_literal(std::string_view host) {
  return host == kLocalhost || Address::parse(host);
}

std::string with_port(std::string_view host, uint16_t port) {
  if (port == 0) return std::string(host);
  return contains(host, ":") ? fmt::format("[{}]:{}", host, port)
                             : fmt::format("{}:{}", host, port);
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
  if (scheme.empty() && Address::parse(text) && !path.empty() && parse_count(path.substr(1)))
    throw refuse(fmt::format("'{}{}' is a range; give each address as IP:PORT", text, path));
  const size_t colon = end_of_host(text);
  const bool has_port = colon < text.size();
  const auto host = host_pattern(text.substr(0, colon));
  const uint64_t port = has_port ? parse_count(text.substr(colon + 1)).value_or(0) : 0;
  if (!host || (has_port && (port == 0 || port > UINT16_MAX))) {
    throw refuse(fmt::format(
        "'{}' is not HOST, IP or *.DOMAIN in ASCII, with perhaps a :PORT from 1 to 65535", text));
  }
  if (port == 0 && !has({"", "http", "https", "ws", "wss"}, scheme))
    throw refuse(fmt::format("give the port of this {} address, as in {}:PORT", scheme, text));
  return {*host, static_cast<uint16_t>(port)};
}

bool HostRule::covers(std::string_view name) const {
  if (!host.starts_with('*')) return name == host;
  return name.ends_with(std::string_view(host).substr(1)) && !is_literal(name);
}

bool HostRule::covers(std::string_view name, uint16_t wanted) const {
  return covers(name) && (wanted == 0 || (port == 0 ? is_web_port(wanted) : port == wanted));
}

bool any_covers(const std::vector<HostRule>& rules, std::string_view host, uint16_t port) {
  return std::ranges::any_of(rules, [&](const HostRule& rule) { return rule.covers(host, port); });
}

}  // namespace box::policy
