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

  bool has_gate(const Spec& spec) const { return direct && !spec.bridge_network; }

  std::string container;
  Image image;
  EngineFacts engine;
  std::vector<Mount> mounts;
  Strings writable;  // These are the spec's, each once and as an absolute path.
  // The server has these ids, so that the files it makes belong to the user on the host.
  unsigned uid = 0;
  unsigned gid = 0;
  bool has_image_user = false;  // If this is set, those two are not used.
  // This is true if the init passes pipes, and false if the engine's own stream is used.
  bool direct = false;
  std::string why_not_direct;  // This is empty if the user asked for the stream.
  // This holds the files that we mount. It is empty if the engine can't see them.
  Path folder;
};

}  // namespace box::launcher
