#pragma once

#include <string>

#include "launcher/docker/preparation.hpp"

// These fill and remove the volumes that launcher/docker/init_volumes.hpp describes. Each blocks,
// and throws a Failure.
namespace box::launcher {

// Fills the volumes from the container's folder, unless that has been done. Returns the uid of the
// image's user, if there are writable folders.
std::string ensure_volumes(const Engine& engine, const Preparation& needs);

// Returns the label of the volumes that are filled for this image.
std::string image_label(const std::string& image_id);

// Returns the names of our volumes that have this label, and that no container uses.
Strings unused_volumes(const Engine& engine, const std::string& label);
void remove_volume(const Engine& engine, const std::string& name);

}  // namespace box::launcher
