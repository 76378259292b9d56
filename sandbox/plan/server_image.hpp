#pragma once

#include <optional>
#include <string>

#include "config/invocation.hpp"
#include "launcher/backend.hpp"

namespace box::sandbox {

// Holds the options that only `mcp-box build` has. The user's settings fill in those with no value.
struct BuildRequest {
  std::optional<std::string> base;
  std::optional<std::string> network;
  std::optional<std::string> flake;
  bool push = false;
  bool only_if_missing = false;
};

// Makes the image of the SERVER that is named, or those of a project file's servers at their locked
// versions. It blocks, and throws an Error.
void build_named_images(const config::Invocation& given, const BuildRequest& request,
                        const launcher::BackendFactory& backends);

// Makes the image that this `run` would need, and remembers its source.
void build_image_of(const config::Invocation& server, BuildRequest request,
                    const launcher::BackendFactory& backends);

// If SERVER is a package, this remembers the variables of this shell that choose its source, so
// that it has the same source when a client starts it.
void remember_source_of(const std::string& typed);

}  // namespace box::sandbox
