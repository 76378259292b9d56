#pragma once

#include <string>

#include "base/loop/child.hpp"
#include "base/os/files.hpp"
#include "base/text/text.hpp"

namespace box::launcher {

// Names an image, and the engine that has it.
struct CopySource {
  std::string engine;
  std::string image;
  std::string user;       // This is the image's own, as it names it.
  std::string container;  // One of this name is made and removed, and never started.
};

// Writes a container's folder to a tar archive. It blocks, and returns how the engine's CLI ended.
Captured save_folder(const std::string& engine, const std::string& container,
                     const std::string& folder, const Path& archive);

// Copies folders of the image into a container's folder, where the init expects them. A folder that
// the image lacks gives an empty one. Returns the uid of the image's user. It blocks, and throws a
// Failure.
std::string copy_from_image(const CopySource& source, const Strings& folders,
                            const Path& container_folder);

}  // namespace box::launcher
