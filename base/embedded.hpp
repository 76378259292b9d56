#pragma once

#include <span>
#include <string_view>

namespace box {

// Holds a file that box_embed(), in cmake/Targets.cmake, has compiled into the binary.
struct EmbeddedFile {
  std::string_view path;
  std::string_view bytes;
};

}  // namespace box
