#pragma once

#include "launcher/backend.hpp"
#include "launcher/docker/engine.hpp"

namespace box::launcher {

// Makes the server's image from its recipe, with progress on stderr. Blocks; throws if it fails.
// `scratch` is a folder of its own.
void build_recipe(const Engine& engine, const profiles::Server& server, const BuildOptions& options,
                  const Path& scratch);

}  // namespace box::launcher
