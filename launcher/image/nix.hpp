#pragma once

#include "launcher/image/image_task.hpp"

namespace box::launcher {

// Builds FLAKE#NAME, an image archive or a program that streams one, and loads it as the server's
// image. Returns false if there is no flake, or if an optional one failed. It blocks, and throws a
// Failure.
bool take_from_flake(const ImageTask& task);

}  // namespace box::launcher
