#pragma once

#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/docker/engine_facts.hpp"

namespace box::launcher {

// Describes one run of the engine's `build` command.
struct DockerfileBuild {
  Path context;  // This folder holds the Dockerfile.
  std::string tag;
  std::string network;  // This is empty for the engine's default.
  Strings options;      // `build` gets these too, such as --quiet and --label.
  // An image that starts from one of ours has our label already, and each label costs a step.
  bool inherits_label = false;
};

// Returns the options that let a build step or an install container reach its packages.
// `proxy_flag` is the option that makes the engine copy a variable from our environment.
Strings download_options(const EngineFacts& facts, const std::string& network,
                         const char* proxy_flag);

// Returns the command that builds the image into the engine's own store.
Command image_build_command(const Engine& engine, const EngineFacts& facts,
                            const DockerfileBuild& build);

}  // namespace box::launcher
