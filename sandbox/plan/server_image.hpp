#pragma once

#include <optional>
#include <string>

#include "config/invocation.hpp"
#include "launcher/backend.hpp"

namespace box::sandbox {

// Holds the options that only `mcp-box build` has. The user's settings fill in those with no value.
struct BuildRequest {
  std::optional<std::string> base;  // Unlike an entry's own --base, this one is remembered.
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

// Makes the image that a launch found missing, and remembers nothing.
void build_missing_image(const config::Invocation& server,
                         const launcher::BackendFactory& backends);

// Finds the versions that a build of this package would install now.
launcher::Resolution resolve_package(const config::Invocation& server,
                                     const launcher::BackendFactory& backends);

// If SERVER is a package, this remembers the variables of this shell that choose its source, so
// that it has the same source when a client starts it.
void remember_source_of(const std::string& typed);

}  // namespace box::sandbox
