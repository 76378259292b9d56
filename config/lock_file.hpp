#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "policy/pins.hpp"

namespace box::config {

// Holds what a lock says about one server.
struct LockedServer {
  std::string server;   // This is written as in the project file.
  std::string version;  // This is empty unless the server is a package.
  std::string recipe;   // This hash stands for a built image, whose id differs between machines.
  Strings digests;      // Any other image has its registries' digests here, or else its id.
  std::map<std::string, policy::Offer> offers;  // The key is the kind of client.
  // This is true if the first release locked it, which left out prompts and resource templates.
  bool tools_only = false;
  Strings options;           // These options of the entry decided a package's dependencies.
  std::string dependencies;  // This is canonical JSON, which only the install reads.
};

// Reads and writes an mcp-box.lock, in the format of docs/projects.md. It is read as a View,
// because a tree would change the numbers in the definitions.
struct Lock {
  // Returns nothing if there is no such file. Throws a UsageError if it is damaged or too new.
  static std::optional<Lock> read(const Path& file);
  static Lock parse(std::string_view text, const Path& file);
  // Returns the text of the file.
  std::string str() const;

  std::map<std::string, LockedServer> servers;
};

}  // namespace box::config
