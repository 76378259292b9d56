#include "proxy/gate/web_proxy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/paths.hpp"
#include "base/text/digest.hpp"
#include "base/text/units.hpp"
#include "policy/network.hpp"

namespace box::proxy {
namespace {

std::string either(const char* variable, const char* other) {
  const std::string value = environment(variable);
  return value.empty() ? environment(other) : value;
}

}  // namespace

std::optional<WebProxy> WebProxy::parse(std::string_view url, std::string_view no_proxy) {
  url = trim(url);
  if (url.empty()) return std::nullopt;
  if (lower(url).starts_with("http://")) url.remove_prefix(7);
  const bool other_scheme = contains(url, "://");
  WebProxy proxy;
  if (const size_t at = url.rfind('@'); at != std::string_view::npos) {
    proxy.credentials_ = base64(percent_decoded(url.substr(0, at)));
    url.remove_prefix(at + 1);
  }
  url = cut(url, '/').first;
  const size_t colon = url.find(':', url.starts_with('[') ? url.find(']') : 0);
  const auto address = policy::Address::parse(url.substr(0, colon));
  proxy.host = address ? address->str() : policy::host_name(url.substr(0, colon)).value_or("");
  const uint64_t port =
      colon == std::string_view::npos ? 80 : parse_count(url.substr(colon + 1)).value_or(0);
  if (other_scheme || proxy.host.empty() || port == 0 || port > UINT16_MAX) {
    proxy.problem =
        "HTTPS_PROXY is not http://[USER:PASSWORD@]HOST[:PORT], the only kind that the gate can "
        "use; change or unset it for this server";
  }
  proxy.port = static_cast<uint16_t>(port);
  proxy.exceptions_ = split(replace_all(lower(no_proxy), " ", ","), ',');
  return proxy;
}

std::optional<WebProxy> WebProxy::from_environment() {
  return parse(either("https_proxy", "HTTPS_PROXY"), either("no_proxy", "NO_PROXY"));
}

bool WebProxy::serves(std::string_view name, uint16_t wanted_port) const {
  return std::none_of(exceptions_.begin(), exceptions_.end(), [&](std::string_view exception) {
    if (exception == "*") return true;
    auto [domain, only_port] = cut(exception, ':');
    domain.remove_prefix(std::min(domain.size(), domain.find_first_not_of("*.")));
    return !domain.empty() && (only_port.empty() || parse_count(only_port) == wanted_port) &&
           (name == domain || name.ends_with("." + std::string(domain)));
  });
}

std::string WebProxy::request(std::string_view name, uint16_t wanted_port) const {
  return fmt::format(
      "CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n", policy::with_port(name, wanted_port),
      credentials_.empty() ? "" : "Proxy-Authorization: Basic " + credentials_ + "\r\n");
}

}  // namespace box::proxy
