#pragma once

#include "cli/subcommand.hpp"

namespace box::cli {

// Makes the image of a project's server. `given` are the options of `build`. Blocks; throws.
void build_project_image(const Invocation& server, config::Options given, bool only_if_missing);

}  // namespace box::cli
