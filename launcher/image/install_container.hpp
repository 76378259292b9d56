#pragma once

#include <string>

#include "launcher/docker/engine_facts.hpp"
#include "launcher/image/image_task.hpp"

namespace box::launcher {

// Describes one run of a recipe's install, in a throw-away container.
struct Install {
  // The install either succeeds, or asks to be run again in another image.
  struct Outcome {
    std::string version;  // This is the package's.
    std::string wanted;   // This is "compiler" or a version of the runtime, or empty on success.
  };

  // It blocks, and throws a Failure.
  Outcome run(const ImageTask& task, const EngineFacts& facts) const;

  std::string image;
  profiles::Files files;  // These go into /host, which is in memory.
  Path source;            // If this is set, it is a tar file to unpack in /opt/server/app.
  Path output;            // This gets what frame.sh prints.
};

}  // namespace box::launcher
