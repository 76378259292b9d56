#pragma once

#include <string>

#include "launcher/docker/engine.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

inline constexpr const char* kDefaultBase = "docker.io/library/debian:trixie-slim";

struct RecipeOptions {
  std::string base;     // Empty for kDefaultBase.
  std::string network;  // Empty for the engine's default.
  Path ca_cert;
};

// Makes the server's image from its recipe, with progress on stderr. Blocks; throws if it fails.
// `scratch` is a folder of its own.
void build_recipe(const Engine& engine, const profiles::Server& server,
                  const RecipeOptions& options, const Path& scratch);

}  // namespace box::launcher
