#include "launcher/init_program.hpp"

#include "base/embedded.hpp"

namespace box {

std::span<const EmbeddedFile> init_files();

std::string_view launcher::init_program(std::string_view architecture) {
#if defined(__x86_64__)
  if (architecture.empty()) architecture = "amd64";
#elif defined(__aarch64__)
  if (architecture.empty()) architecture = "arm64";
#endif
  for (const auto& [name, bytes] : init_files()) {
    if (name == architecture) return bytes;
  }
  return {};
}

}  // namespace box
