#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/os/files.hpp"

namespace box::profiles {

// Holds the checked name of an npx:// or uvx:// server, which can only mean one package.
struct Package {
  enum class Origin { registry, folder, git };

  // Returns nothing for another scheme. Throws a UsageError if the name is malformed. A relative
  // path starts at `folder`, or else at the working folder.
  static std::optional<Package> parse(std::string_view typed, const Path& folder = {});
  // Returns nothing unless the text is a name in a registry, with or without a version.
  static std::optional<Package> in_registry(std::string_view scheme, std::string_view text);

  std::string scheme;         // This is "npx" or "uvx".
  std::string name;           // This includes any scope. A folder or repository gives its own.
  std::string requirement;    // npm or uv is asked to install this.
  bool wants_latest = false;  // With @latest, npx and uvx skip an installed copy.
  Origin origin = Origin::registry;
  std::string location;      // This is the folder's absolute path, or the repository's URL.
  std::string ref;           // This is a branch, tag or commit. It is empty for the default branch.
  std::string subdirectory;  // The package is in this folder of the repository.

  // Returns the SERVER with no version.
  std::string identity() const;
  std::string runtime() const { return scheme == "npx" ? "node" : "python"; }
  std::string bare_name() const { return name.substr(name.find('/') + 1); }
};

// Returns the name in lower case, with one "-" for each run of "-", "_" and ".". Python's indexes
// spell a package this way.
std::string normalized_name(std::string_view name);

// Returns the SERVER of a registry's package with this version in place of any that it has. Any
// other kind of SERVER is returned as it is.
std::string at_version(const std::string& server, const std::string& version);

// Returns the SERVER of a local folder with its absolute path, and any other as it is.
std::string with_absolute_path(const std::string& server, const Path& folder = {});

}  // namespace box::profiles
