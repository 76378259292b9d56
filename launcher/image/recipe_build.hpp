#pragma once

#include "launcher/image/image_task.hpp"

namespace box::launcher {

// Makes the server's image from its recipe, with progress on stderr. It blocks, and throws an
// Error.
void build_recipe(const ImageTask& task);

// Runs a package's install only as far as it takes to know the versions.
Resolution resolve_recipe(const ImageTask& task);

}  // namespace box::launcher
