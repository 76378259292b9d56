#pragma once

#include <string>

#include "launcher/docker/engine.hpp"

namespace box::launcher {

// Returns true if the image's name, such as mcp/fetch, doesn't begin with a registry.
bool is_short_name(std::string_view image);

// Pulls the image with progress on stderr, and returns true if that succeeded. A short name that
// Podman's settings don't resolve means Docker Hub, as it does to Docker. It blocks, and throws a
// Failure.
bool pull_image(const Engine& engine, const std::string& image);

}  // namespace box::launcher
