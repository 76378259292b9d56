#pragma once

#include <map>
#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/facts.hpp"

namespace box::launcher {

// Podman leaves out the algorithm.
inline std::string whole_image_id(const std::string& id) {
  return contains(id, ":") ? id : "sha256:" + id;
}

Command inspect_command(const Engine& engine, const std::string& reference);

// Nothing if the image is missing. Throws a Failure if the engine failed.
std::optional<Image> read_inspection(const Captured& answer);

// Blocks.
std::optional<Image> find_image(const Engine& engine, const std::string& reference);

}  // namespace box::launcher
