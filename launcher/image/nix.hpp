#pragma once

#include <string>

#include "launcher/docker/engine.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

bool nix_is_installed();

// Builds FLAKE#NAME, an image archive or a program that streams one, and loads it as the server's
// image. Blocks; throws a Failure.
void load_from_flake(const Engine& engine, const profiles::Server& server, const std::string& flake,
                     const Path& scratch);

}  // namespace box::launcher
