#pragma once

#include <string>

#include "base/error.hpp"
#include "base/json/object.hpp"
#include "launcher/facts.hpp"
#include "launcher/spec.hpp"

namespace box::launcher {

struct NoGate : Failure {
  using Failure::Failure;
};

// In the container's folder: empty, and unreadable so that `git commit -a` fails instead of
// emptying.
inline constexpr const char* kFileMask = "hidden-file";
inline constexpr const char* kFolderMask = "hidden-folder";

// How one container of a sandbox is to run on this engine.
struct Placement {
  // Throws a Failure if the engine can't give a protection that the spec asks for.
  static Placement choose(const Spec& spec, const EngineFacts& engine, const Image& image);

  // The fields of the `launch` record.
  json::Object describe(const Path& program) const;

  std::string container;
  Image image;
  EngineFacts engine;
  std::vector<Mount> mounts;
  // Inside the container, such that files made there are the caller's outside.
  unsigned uid = 0;
  unsigned gid = 0;
  // Whether the init passes pipes; else the engine's own stream is used.
  bool direct = false;
  std::string why_not_direct;  // Only if we made that choice.
  // For the files that we mount; empty if the engine can't see them.
  Path folder;
};

}  // namespace box::launcher
