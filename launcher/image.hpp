#pragma once

#include <string>

#include "launcher/engine.hpp"

namespace box::launcher {

struct Image {
  std::string id;
  std::string architecture;
  Words entrypoint;
  Words command;
  Words volumes;
};

Command inspect_command(const Engine& engine, const std::string& reference);

// Nothing if the image is missing. Throws a Failure if the engine failed.
std::optional<Image> read_inspection(const Captured& answer);

// Blocks.
std::optional<Image> find_image(const Engine& engine, const std::string& reference);

}  // namespace box::launcher
