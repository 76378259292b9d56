#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace box::profiles {

// Holds the checked name of an npx:// or uvx:// server, which can only mean one package of a
// registry.
struct Package {
  // Returns nothing for another scheme. Throws a UsageError if the name is malformed.
  static std::optional<Package> parse(std::string_view typed);

  std::string scheme;         // This is "npx" or "uvx".
  std::string name;           // This includes any scope.
  std::string requirement;    // npm or pip is asked to install this.
  bool wants_latest = false;  // With @latest, npx and uvx skip an installed copy.

  // Returns the SERVER with no version.
  std::string identity() const { return scheme + "://" + name; }
  std::string runtime() const { return scheme == "npx" ? "node" : "python"; }
  std::string bare_name() const { return name.substr(name.find('/') + 1); }
};

// Returns the name in lower case, with one "-" for each run of "-", "_" and ".". Python's indexes
// spell a package this way.
std::string normalized_name(std::string_view name);

// Returns a package's SERVER with this version in place of any that it has. Any other kind of
// SERVER is returned as it is.
std::string at_version(const std::string& server, const std::string& version);

}  // namespace box::profiles
