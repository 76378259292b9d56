#include "proxy/router/names.hpp"

#include <algorithm>
#include <vector>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kSeparator = "__";
constexpr size_t kLongestName = 64;
constexpr size_t kDigestDigits = 10;
constexpr std::string_view kOwnScheme = "mcp-box://";
constexpr size_t kMaxSchemes = 1000;

// Returns "" if the URI has no scheme, or a template's variable stands in it.
std::string scheme_of(std::string_view uri) {
  const std::string_view scheme = cut(uri, ':').first;
  return scheme.size() < uri.size() && scheme.size() <= kLongestName && is_made_of(scheme, "+-.")
             ? lower(scheme)
             : "";
}

void find_uris(json::View block, std::vector<json::View>& found) {
  const bool embeds = block["type"].equals("resource");
  const json::View uri = embeds ? block["resource"]["uri"] : block["uri"];
  if (uri.is_string()) found.push_back(uri);
}

}  // namespace

std::string public_name(std::string_view server, std::string_view name) {
  std::string whole = std::string(server).append(kSeparator);
  // A name that only looks shortened gets a digest too, or it could be another's public name.
  if (whole.size() + name.size() <= kLongestName && is_made_of(name, "_-") && !is_shortened(name))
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

bool is_shortened(std::string_view name) {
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

std::optional<std::string> UriOwners::with_public_uris(size_t server, const Message& reply) const {
  if (!contains(reply.result.raw(), "\"uri\"")) return std::nullopt;
  std::vector<json::View> uris;
  for (const auto& [key, list] : reply.result.items()) {
    if (!key.equals("content") && !key.equals("contents") && !key.equals("messages")) continue;
    for (const json::Item& item : list.items())
      find_uris(key.equals("messages") ? item.value["content"] : item.value, uris);
  }
  std::string edited;
  const char* copied = reply.line.data();
  for (const json::View uri : uris) {
    const std::string own = uri.text();
    const std::string shown = public_uri(server, own);
    if (shown == own) continue;
    json::append_quoted(edited.append(copied, uri.raw().data()), shown);
    copied = uri.raw().data() + uri.raw().size();
  }
  if (edited.empty()) return std::nullopt;
  edited.append(copied, reply.line.data() + reply.line.size());
  return edited;
}

}  // namespace box::proxy
