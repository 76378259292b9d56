#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace box::profiles {

// An npx:// or uvx:// server's name, checked: it can only ever be one package of a registry.
struct Package {
  // Nothing for another scheme. Throws a UsageError if it is malformed.
  static std::optional<Package> parse(std::string_view typed);

  std::string scheme;         // "npx" or "uvx"
  std::string name;           // With its scope.
  std::string requirement;    // For npm or pip.
  bool wants_latest = false;  // True for @latest, with which npx and uvx skip an installed copy.

  std::string runtime() const { return scheme == "npx" ? "node" : "python"; }
  std::string bare_name() const { return name.substr(name.find('/') + 1); }
};

// A package's SERVER with this version in place of any that it has. Any other stays as it is.
std::string at_version(const std::string& server, const std::string& version);

}  // namespace box::profiles
