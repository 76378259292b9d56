#include "profiles/remote_url.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box::profiles {

bool RemoteUrl::is_meant_by(std::string_view typed) {
  const std::string start = lower(typed.substr(0, 8));
  return start.starts_with("http://") || start == "https://";
}

RemoteUrl RemoteUrl::parse(std::string_view typed) {
  if (!is_meant_by(typed)) throw UsageError("the URL must begin with https://");
  // Browsers read a backslash as a slash and skip blanks, so they could find another host than we.
  if (std::ranges::any_of(typed, [](unsigned char c) { return c <= ' ' || c > '~' || c == '\\'; }))
    throw UsageError(
        "the URL has a blank, a backslash or a character outside ASCII; percent-encode it");
  const std::string_view rest = typed.substr(typed.find("//") + 2);
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  if (contains(authority, "@"))
    throw UsageError(
        "the URL has a user name or a password; send those with --header 'Authorization: Basic "
        "{secret:KEY}'");
  if (authority.empty() || authority.find_first_of("*{$") != std::string_view::npos)
    throw UsageError("the URL must name one host, as in https://mcp.example.com/mcp");
  RemoteUrl url{std::string(typed), policy::HostRule::parse(authority, "the URL")};
  const bool is_plain = lower(cut(typed, ':').first) == "http";
  if (url.host.port == 0) url.host.port = is_plain ? 80 : 443;
  if (is_plain && url.host.host != policy::kLocalhost) {
    throw UsageError(fmt::format(
        "http:// is only for localhost, as anyone on the way to {} could read and change the "
        "calls; use https://",
        url.host.host));
  }
  return url;
}

std::string RemoteUrl::without_query() const {
  return text.substr(0, text.find_first_of("?#"));
}

std::string_view RemoteUrl::query() const {
  return cut(cut(text, '#').first, '?').second;
}

}  // namespace box::profiles
