#pragma once

#include "cli/subcommand.hpp"

namespace box::cli {

// Makes the image that this `run` would need. `given` are the options of `build`. Blocks; throws.
void build_image_of(const Invocation& server, config::Options given, bool only_if_missing);

}  // namespace box::cli
