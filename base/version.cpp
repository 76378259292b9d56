#include "base/version.hpp"

namespace box {

std::string_view version() {
  return MCP_BOX_VERSION;
}

std::string_view release_registry() {
  return MCP_BOX_REGISTRY;
}

}  // namespace box
