#include "proxy/router/names.hpp"

#include <algorithm>

#include "base/text/digest.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kSeparator = "__";
constexpr size_t kLongestName = 64;
constexpr size_t kDigestDigits = 10;
constexpr std::string_view kOwnScheme = "mcp-box://";
constexpr size_t kMaxSchemes = 1000;

// Empty if it has none, or a template's variable stands in it.
std::string scheme_of(std::string_view uri) {
  const std::string_view scheme = cut(uri, ':').first;
  return scheme.size() < uri.size() && scheme.size() <= kLongestName && is_made_of(scheme, "+-.")
             ? lower(scheme)
             : "";
}

}  // namespace

std::string public_name(std::string_view server, std::string_view name) {
  std::string whole = std::string(server).append(kSeparator);
  // One that only looks cut gets a digest too, or it could be another's public name.
  if (whole.size() + name.size() <= kLongestName && is_made_of(name, "_-") && !is_cut(name))
    return whole.append(name);
  for (const char c : name.substr(0, kLongestName - whole.size() - kDigestDigits - 1))
    whole += is_made_of({&c, 1}, "-") ? c : '_';
  return whole + "-" + sha256_hex(name).substr(0, kDigestDigits);
}

std::pair<std::string_view, std::string_view> split_public_name(std::string_view name) {
  const size_t at = name.find(kSeparator);
  if (at == std::string_view::npos) return {};
  return {name.substr(0, at), name.substr(at + kSeparator.size())};
}

bool is_cut(std::string_view name) {
  if (name.size() <= kDigestDigits) return false;
  const std::string_view end = name.substr(name.size() - kDigestDigits - 1);
  return end.starts_with('-') && is_hex(end.substr(1));
}

void UriOwners::claim(size_t server, const std::string& uri) {
  const std::string scheme = scheme_of(uri);
  if (!scheme.empty() && scheme != scheme_of(kOwnScheme) && owners_.size() < kMaxSchemes)
    owners_.try_emplace(scheme, server);
}

std::string UriOwners::public_uri(size_t server, const std::string& uri) const {
  const std::string scheme = scheme_of(uri);
  const auto owner = owners_.find(scheme);
  // A client can follow a link to the web by itself.
  if (owner != owners_.end() ? owner->second == server : scheme == "https" || scheme == "http")
    return uri;
  return std::string(kOwnScheme) + servers_[server] + "/" + uri;
}

std::optional<UriOwners::Resource> UriOwners::resolve(const std::string& uri) const {
  if (uri.starts_with(kOwnScheme)) {
    const auto [name, rest] = cut(std::string_view(uri).substr(kOwnScheme.size()), '/');
    const auto server = std::find(servers_.begin(), servers_.end(), name);
    if (server == servers_.end()) return std::nullopt;
    return Resource{static_cast<size_t>(server - servers_.begin()), std::string(rest)};
  }
  const auto owner = owners_.find(scheme_of(uri));
  if (owner == owners_.end()) return std::nullopt;
  return Resource{owner->second, uri};
}

}  // namespace box::proxy
