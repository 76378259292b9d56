#pragma once

#include <map>
#include <optional>

#include "base/text/text.hpp"

namespace box::profiles {

// Says what a server may do in the project that the client has open.
enum class ProjectAccess { none, read_only, writable };

// Says how a well-known server sends a key, so that the key can stay outside its box.
struct KnownKey {
  Strings names;  // An entry gives the key in one of these variables or flags.
  Strings hosts;  // The key goes to these,
  // unless the entry names a host in one of these variables or flags. "" is a plain argument.
  Strings host_settings;
  Strings places;  // It is also sent in these parts of a request, as --secret-in names them.
};

// Says what a well-known server needs in a box. The list is in known/servers.yaml.
struct KnownServer {
  // Returns nothing if the server is not listed. `identity` is its SERVER with no version.
  static std::optional<KnownServer> find(const std::string& identity);

  Strings hosts;  // It needs to reach these.
  // It tries these for updates or analytics, and works without them. They are refused in silence.
  Strings ignored_hosts;
  ProjectAccess project = ProjectAccess::none;  // It needs this unless its entry names a folder.
  Strings options;      // It needs these other options of `run`, as they would be typed.
  Strings apt;          // It needs these Debian packages,
  Strings args;         // and these arguments,
  Strings unless;       // unless its entry has one of these arguments.
  Strings latest_args;  // Only its newest version needs these.
  Strings latest_with;  // Its newest version needs these requirements beside it.
  std::vector<KnownKey> keys;
  bool needs_host_of_entry = false;  // It is of no use without a host that its user chooses.
  bool edits_files = false;          // `config` and `wrap` give it --track.
  bool may_be_lazy = true;
  bool uses_roots = false;  // It prefers a client's roots to the folders that its entry names.
  // Each of these variables is pointed at a file in $HOME.
  std::map<std::string, std::string> home_files;
  std::string note;  // `wrap` tells the user this.
  // `wrap` leaves an entry alone if it has one of these arguments, for this reason.
  Strings unfit_with;
  std::string why_unfit;
};

}  // namespace box::profiles
