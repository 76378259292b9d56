#pragma once

#include <string>

#include "base/error.hpp"
#include "base/json/object.hpp"
#include "launcher/facts.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

// Placement::choose() throws this if the spec needs a gate and the transport can't carry one.
struct NoGate : Failure {
  using Failure::Failure;
};

// These two lie in the container's folder, and are mounted over hidden paths. They are empty, and
// unreadable so that `git commit -a` fails instead of committing an empty file.
inline constexpr const char* kHidingFile = "hidden-file";
inline constexpr const char* kHidingFolder = "hidden-folder";

// Says how one container of a sandbox is to run on this engine.
struct Placement {
  // Throws a Failure if the engine can't give a protection that the spec asks for.
  static Placement choose(const Spec& spec, const EngineFacts& engine, const Image& image);

  // Returns the fields of the `launch` record. `program` is the engine's.
  json::Object describe(const Path& program) const;

  bool has_init() const { return transport != Transport::attach; }
  bool has_gate(const Spec& spec) const { return has_init() && !spec.bridge_network; }
  // Returns true if the engine must hold the init in a volume.
  bool needs_volume() const { return transport == Transport::shared || checks_sharing; }

  std::string container;
  Image image;
  EngineFacts engine;
  std::vector<Mount> mounts;
  Strings writable;  // These are the spec's, each once and as an absolute path.
  // The server has these ids, so that the files it makes belong to the user on the host.
  unsigned uid = 0;
  unsigned gid = 0;
  bool has_image_user = false;              // If this is set, those two are not used.
  Transport transport = Transport::attach;  // This is never `automatic`.
  // This says why a faster transport could not be had. It is empty if the user chose this one.
  std::string reason;
  // This holds the files that we make for the container. It is empty if there are none.
  Path folder;
  bool mounts_from_folder = false;
  // If this is set, the launch stops unless the engine proves to see our workspace's own files.
  bool checks_sharing = false;
};

}  // namespace box::launcher
