#pragma once

#include <cstdint>
#include <memory>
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

// Describes one file or folder of the host in the box.
struct Mount {
  enum class Role {
    extra,  // The user asked for it with --mount.
    workspace,
    alias,   // It shows the workspace again, at its path on the host.
    data,    // It is the lasting HOME of --data.
    system,  // A host:// server needs it to run: a system folder, an interpreter or its code.
    guard,   // It makes a path read-only, or keeps a folder above one from being renamed.
    hiding,  // It hides `source` behind an empty file or folder.
  };

  Path source;  // This path has no link in it.
  std::string target;
  bool read_only = true;
  Role role = Role::extra;
};

// Names a host path in the workspace that is to be hidden, or else kept read-only. It may not
// exist.
struct GuardedPath {
  Path path;
  bool hidden = false;
  bool named = false;  // The user asked for this one; it is not a default.
};

// Hides each path in a mounted folder that matches the pattern, or else keeps it read-only.
struct GuardedPattern {
  Path folder;
  std::string pattern;  // This is a policy::PathPattern, which starts at the folder.
  bool hidden = false;
};

// Says what to look for throughout the workspace before each launch, in order to protect it.
struct WorkspaceSearch {
  bool empty() const { return !git && names.empty(); }

  bool git = false;  // This finds repositories, and the files that their settings point at.
  Strings names;     // These are clients' settings, such as ".vscode".
};

// Returns the mounts as the JSON array that audit records hold.
std::string describe(const std::vector<Mount>& mounts);

// Holds one variable of the server's environment.
struct Variable {
  std::string name;
  std::string value;
  bool secret = false;
};

// Says how stdio reaches the server: by pipes that the init is handed (direct), by the engine's own
// stream (attach), or by channels of that stream, which lead to the init (shared).
enum class Transport { automatic, direct, attach, shared };
// Returns the word that --transport takes.
std::string_view name_of(Transport transport);

// Says what a project's lock requires of an image.
struct LockedImage {
  std::string version;
  // One of these must be the image's id or digest. An image that we build has no such list.
  std::optional<Strings> digests;
};

// Describes a sandbox's containers, in terms that hold for any engine.
struct Spec {
  std::string id;
  profiles::Server server;
  std::string digest;  // If set, the image's id or registry digest must be this.
  std::optional<LockedImage> locked;
  std::string label;      // This starts each line on stderr, if the server is one of several.
  Strings build_options;  // `mcp-box build` gets these if the image is missing.
  Strings args;           // {secret:KEY} in these stands for the variable of that name.
  Strings command;  // If this is set, it goes before `args`, in place of the image's entry point.
  std::string workdir;  // If this is empty, the server starts in the image's own working folder.
  Strings writable;     // Each of these folders of the image is replaced by a copy in memory.
  bool uses_image_user = false;
  bool lacks_project = false;  // The client has none open, so /workspace is empty and read-only.
  std::string time_zone;       // This is a name such as Asia/Tokyo. It is empty for UTC.
  bool exec = false;           // `args` are a plain command, not an MCP server.
  std::vector<Mount> mounts;
  std::vector<GuardedPath> guarded;
  std::vector<GuardedPattern> patterns;
  WorkspaceSearch search;
  // The server may not make these paths in the box. With no value its files are not supervised.
  std::optional<Strings> reserved;
  // These are other sandboxes' mounts. Their sources must stay in place: if this server swapped one
  // for a link, they would mount its target.
  std::vector<Mount> anchored;
  std::string home = kHome;
  std::vector<Variable> variables;
  Transport transport = Transport::automatic;
  bool bridge_network = false;       // The box is on the engine's own network, with no gate.
  bool needs_gate = false;           // The launch fails if the transport can't carry a gate.
  std::vector<uint16_t> gate_ports;  // The allowed hosts are on these ports.
  // The box trusts only these, or if this is null the image's own. Specs share them, as they are
  // large.
  std::shared_ptr<const std::string> certificates;
  bool needs_certificates = false;  // The launch fails if they can't reach the box.
  std::optional<uint64_t> memory;
  std::optional<double> cpus;
  std::optional<uint64_t> pids;

  std::string container_name() const { return std::string(kContainerPrefix) + id; }
  bool mounts_at(std::string_view target) const;
  // Returns the innermost mount that holds this path of the box, or null.
  const Mount* mount_holding(const Path& in_box) const;
  // Returns true if this path of the host is in the box, under the same name.
  bool shows(const Path& on_host) const;
  // Returns null if the workspace is temporary.
  const Mount* workspace() const;
  // Returns the workspace or the pattern's folder that has this path of the host in it, or null.
  // Only such a path can be guarded.
  const Path* guarded_folder_of(const Path& on_host) const;
};

}  // namespace box::launcher
