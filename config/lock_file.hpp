#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "policy/pins.hpp"

namespace box::config {

struct LockedServer {
  std::string server;   // As the project file has it.
  std::string version;  // Of its package, if it is one.
  std::string recipe;   // For an image that is built, whose id differs from machine to machine.
  Strings digests;      // For any other: its registries' digests, or else its id.
  std::map<std::string, policy::Offer> offers;  // By the kind of client.
  // True if it was locked by the first release, which left out prompts and resource templates.
  bool tools_only = false;
};

// An mcp-box.lock, in the format of docs/projects.md.
struct Lock {
  // Nothing if there is no such file. Throws a UsageError.
  static std::optional<Lock> read(const Path& file);
  static Lock parse(std::string_view text, const Path& file);
  std::string str() const;

  std::map<std::string, LockedServer> servers;
};

}  // namespace box::config
