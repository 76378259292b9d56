#pragma once

#include <optional>
#include <string>

#include "launcher/docker/engine_facts.hpp"
#include "launcher/image/image_task.hpp"

namespace box::launcher {

// Makes the images that servers share. A runtime image has the base, Node or Python, and Debian's
// packages, and an installer image adds the tools that only the install needs. Each is tagged with
// a hash of its Dockerfile and of the images that it starts from, so one that exists is up to date.
// Each function blocks, and throws a Failure.
class RuntimeImages {
 public:
  struct Found {
    std::string name;
    std::string id;
  };

  // Pulls the base if it is missing.
  RuntimeImages(const ImageTask& task, const EngineFacts& facts);

  // Returns nothing if that version of the runtime can't be had. An empty version is the default.
  std::optional<Found> runtime(const std::string& version) const;
  Found installer(const Found& runtime, bool with_compiler) const;
  // Says what the user can do if runtime() finds nothing.
  std::string how_to_get(const std::string& version) const;

 private:
  std::optional<Found> find_or_pull(const Strings& local, const Strings& remote) const;
  std::optional<Found> official(const std::string& tool, const std::string& version) const;
  Found build(const std::string& role, const std::string& dockerfile,
              const std::string& parent_ids) const;

  const ImageTask& task_;
  const EngineFacts& facts_;
  const profiles::Recipe& recipe_;
  Found base_;
};

}  // namespace box::launcher
