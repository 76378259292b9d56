#pragma once

#include "launcher/backend.hpp"
#include "launcher/docker/engine.hpp"

namespace box::launcher {

// Says which image is to be made, and with what. Each source of images takes one of these.
struct ImageTask {
  const Engine& engine;
  const profiles::Server& server;
  const BuildOptions& options;
  Path scratch;  // This empty folder is removed afterwards.
};

}  // namespace box::launcher
