#pragma once

#include <string>

#include "launcher/engine.hpp"
#include "profiles/server.hpp"

namespace box::launcher {

inline constexpr const char* kDefaultBase = "docker.io/library/debian:trixie-slim";

struct BuildOptions {
  std::string base = kDefaultBase;
  std::string network;  // Empty for the engine's default.
  Path ca_cert;
  bool only_if_missing = false;
};

// Builds or pulls the server's image, with progress on stderr. It blocks, and waits its turn if
// another process is making the same image. Throws if it fails.
void make_image(const Engine& engine, const profiles::Server& server, const BuildOptions& options);

}  // namespace box::launcher
