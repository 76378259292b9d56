#pragma once

#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/facts.hpp"

namespace box::launcher {

// Returns the id with its algorithm, which Podman leaves out.
inline std::string whole_image_id(const std::string& id) {
  return contains(id, ":") ? id : "sha256:" + id;
}

Command inspect_command(const Engine& engine, const std::string& reference);

// Reads the answer to inspect_command(). Returns nothing if the image is missing, and throws a
// Failure if the engine failed.
std::optional<Image> read_inspection(const Captured& answer);

// Runs the command and reads its answer. It blocks.
std::optional<Image> find_image(const Engine& engine, const std::string& reference);

}  // namespace box::launcher
