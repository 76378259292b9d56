#pragma once

#include <span>
#include <string_view>

namespace box {

// A file compiled into the binary by box_embed() in cmake/Targets.cmake.
struct EmbeddedFile {
  std::string_view path;
  std::string_view bytes;
};

}  // namespace box
