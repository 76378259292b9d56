#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "launcher/docker/engine.hpp"

namespace box::launcher {

// Podman leaves out the algorithm.
inline std::string whole_image_id(const std::string& id) {
  return contains(id, ":") ? id : "sha256:" + id;
}

struct Image {
  // Returns true if any of these is the image's id, a registry's digest or its content digest.
  bool is_any_of(const Strings& wanted) const {
    return std::any_of(wanted.begin(), wanted.end(), [&](const std::string& one) {
      return one == id || has(digests, one) || (!one.empty() && one == content_digest);
    });
  }

  std::string id;
  Strings digests;      // By which registries know it.
  std::string version;  // Of its package, if we built it from one.
  std::string architecture;
  std::string working_folder;
  Strings entrypoint;
  Strings command;
  Strings volumes;
  // A hash of the layers and of how the image starts. Empty if the engine lists no layers.
  std::string content_digest;
};

Command inspect_command(const Engine& engine, const std::string& reference);

// Nothing if the image is missing. Throws a Failure if the engine failed.
std::optional<Image> read_inspection(const Captured& answer);

// Blocks.
std::optional<Image> find_image(const Engine& engine, const std::string& reference);

// Fills in the id of each image that is there, with one question if all are. Blocks for a moment at
// most, and leaves empty what it could not find out. `engine` is as for Engine::find().
void look_up_ids(const std::string& engine, std::map<std::string, std::string>& ids);

}  // namespace box::launcher
