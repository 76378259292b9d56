#include "base/version.hpp"

namespace box {

std::string_view version() {
  return MCP_BOX_VERSION;
}

}  // namespace box
