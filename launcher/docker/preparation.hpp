#pragma once

#include <span>
#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/placement.hpp"

namespace box::launcher {

// Tells the guardian about its container, and what the engine must hold before that can run. An
// empty member is not needed.
struct Preparation {
  static constexpr size_t kArguments = 12;

  static Preparation of(const Engine& engine, const Spec& spec, const Placement& placement);
  // These two turn it into that many of the guardian's arguments, and back.
  Strings to_arguments() const;
  static Preparation from_arguments(std::span<const std::string> words);

  // Fills the volumes or copies the writable folders, and checks that the workspace is shared.
  // Returns the uid of the image's user, if there are writable folders. It blocks, and throws a
  // Failure.
  std::string carry_out(const Engine& engine) const;

  std::string container;  // A container of this name may be made and removed on the way.
  Path folder;
  bool has_init = false;
  bool is_podman = false;
  std::string engine_id;
  std::string image;
  std::string image_user;
  Strings writable;
  std::string main_volume;
  std::string etc_volume;
  Path workspace;  // The engine must share this with us.
  Strings probe;   // With a path in /workspace added, this command prints when that was modified.
};

}  // namespace box::launcher
