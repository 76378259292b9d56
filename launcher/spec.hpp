#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/os/files.hpp"
#include "base/text/text.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

inline constexpr const char* kHome = "/home/mcp-box";
inline constexpr const char* kDataHome = "/data";
inline constexpr std::string_view kContainerPrefix = "mcp-box-";

struct Mount {
  enum class Role { extra, workspace, alias, data, guard, mask };

  Path source;  // With no link in it. For a mask, what it hides.
  std::string target;
  bool read_only = true;
  Role role = Role::extra;
};

// A path in the workspace, on the host, to hide or else to keep read-only. It may not exist.
struct GuardedPath {
  Path path;
  bool hidden = false;
  bool named = false;  // The user asked for this one; it is not a default.
};

// What to look for throughout the workspace before each launch, in order to protect it.
struct WorkspaceSearch {
  bool empty() const { return !git && names.empty(); }

  bool git = false;  // Repositories, and the files that their settings point at.
  Strings names;     // Clients' settings, such as ".vscode".
};

// For records.
std::string describe(const std::vector<Mount>& mounts);

struct Variable {
  std::string name;
  std::string value;
  bool secret = false;
};

enum class Transport { automatic, direct, attach };

// What a project's lock holds an image to.
struct LockedImage {
  std::string version;
  std::optional<Strings>
      digests;  // One must be its id or digest. No value for an image that we build.
};

// What a sandbox's containers are to be.
struct Spec {
  std::string id;
  profiles::Server server;
  std::string digest;  // If set, the image's id or registry digest must be this.
  std::optional<LockedImage> locked;
  std::string label;      // Goes before what it says on stderr, if it is one of several.
  Strings build_options;  // For `mcp-box build`, if the image is missing.
  Strings args;
  bool exec = false;
  std::vector<Mount> mounts;
  std::vector<GuardedPath> guarded;
  WorkspaceSearch search;
  // The paths in the box that the server may not make. With no value its files are not supervised.
  std::optional<Strings> reserved;
  // Other sandboxes' mounts. If this one could swap a source for a link, they would mount its
  // target.
  std::vector<Mount> anchored;
  std::string home = kHome;
  std::vector<Variable> variables;
  Transport transport = Transport::automatic;
  bool bridge = false;
  std::vector<uint16_t> gate_ports;  // Empty if there is no gate.
  std::string certificates;          // All that the box is to trust; empty for the image's own.
  bool needs_certificates = false;   // Else they are only a default, for where they can be mounted.
  std::optional<uint64_t> memory;
  std::optional<double> cpus;
  std::optional<uint64_t> pids;

  std::string container_name() const { return std::string(kContainerPrefix) + id; }
  bool mounts_at(std::string_view target) const;
  // Null if it is temporary.
  const Mount* workspace() const;
};

}  // namespace box::launcher
