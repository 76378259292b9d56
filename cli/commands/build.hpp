#pragma once

#include "cli/subcommand.hpp"

namespace box::cli {

// Makes the image that this `run` would need. `given` are the options of `build`. Blocks; throws.
void build_image_of(const Invocation& server, config::Options given, bool only_if_missing);

// If SERVER is a package, remembers the variables of this shell that choose its source, so that it
// has the same source when a client starts it.
void remember_source_of(const std::string& typed);

}  // namespace box::cli
