#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "policy/host_rule.hpp"

namespace box::profiles {

// This built-in server is the connector, which a URL as SERVER stands for.
inline constexpr const char* kRemoteProfile = "remote";

// Holds the URL of a remote server, or of its login page.
struct RemoteUrl {
  // Returns true if the text begins with http:// or https://, in any case.
  static bool is_meant_by(std::string_view typed);
  // Throws a UsageError unless this is an https:// URL, or an http:// one on loopback. The error
  // repeats no more than the host, since the rest may hold a key.
  static RemoteUrl parse(std::string_view typed);

  // Returns the URL without its query, which may hold a key, and without its fragment.
  std::string without_query() const;
  // Returns the query without its "?", or "" if there is none.
  std::string_view query() const;

  std::string text;
  policy::HostRule host;  // Its port is never 0.
};

}  // namespace box::profiles
