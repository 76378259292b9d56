#pragma once

#include <map>
#include <optional>

#include "base/text/text.hpp"

namespace box::profiles {

// Says what a well-known server needs in a box. The list is in known/servers.yaml.
struct KnownServer {
  // Returns nothing if the server is not listed. `identity` is its SERVER with no version.
  static std::optional<KnownServer> find(const std::string& identity);

  Strings hosts;  // It needs to reach these.
  // It tries these for updates or analytics, and works without them. They are refused in silence.
  Strings ignored_hosts;
  Strings options;  // It needs these other options of `run`, as they would be typed.
  Strings args;     // Its newest version needs these.
  // Each of these variables is pointed at a file in $HOME.
  std::map<std::string, std::string> home_files;
  std::string note;       // `wrap` tells the user this.
  std::string why_unfit;  // If this is set, `wrap` leaves the server alone.
};

}  // namespace box::profiles
