#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/text/text.hpp"

namespace box::launcher {

// Holds the properties of an engine that change how we use it.
struct EngineFacts {
  bool podman = false;
  bool rootless = false;
  bool selinux = false;
  bool snap = false;
  bool remaps_users = false;
  bool local = true;        // Its containers run on this machine's kernel and see its files.
  bool needs_runc = false;  // Its runtime is crun, which can't use this machine's cgroups.
  bool limits_memory = true;
  bool limits_cpus = true;
  bool limits_pids = true;
  std::string architecture;  // This is "amd64", "arm64" or another. It is empty for this machine's.
  std::string id;            // This tells the engine from others.
};

// Holds the engine's description of an image.
struct Image {
  // Returns true if any of these is the image's id, a registry's digest or its content digest.
  bool is_any_of(const Strings& wanted) const {
    return std::ranges::any_of(wanted, [&](const std::string& one) {
      return one == id || has(digests, one) || (!one.empty() && one == content_digest);
    });
  }

  std::string id;
  Strings digests;      // Registries know the image by these.
  std::string version;  // This is its package's version, if we built it from a package.
  std::string architecture;
  std::string working_folder;
  std::string user;  // This is as the image names it, and is empty for root.
  std::string home;  // This is its user's home folder, if its description tells that.
  Strings entrypoint;
  Strings command;
  Strings volumes;
  // This hashes the layers and how the image starts. It is empty if the engine lists no layers.
  std::string content_digest;
  uint64_t size = 0;  // This counts the layers that it shares with other images too.
};

}  // namespace box::launcher
