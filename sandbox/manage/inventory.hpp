#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launcher/backend.hpp"

// These find out what `list --all` shows. They change nothing.
namespace box::sandbox {

// Describes an image that mcp-box has built.
struct BuiltImage {
  std::string name;
  std::string server;   // This is empty if nothing tells which SERVER it is for.
  std::string version;  // Only a package's image has one.
  uint64_t size = 0;
  std::optional<Timestamp> last_use;  // This has no value if no log shows a use.
};

std::vector<BuiltImage> built_images(launcher::Backend& backend);

// Says how much disk one of mcp-box's folders takes.
struct DiskUse {
  std::string name;
  Path folder;
  uint64_t bytes = 0;
};

std::vector<DiskUse> disk_use();

}  // namespace box::sandbox
