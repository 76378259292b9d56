#include "clients/wrap/host_variables.hpp"

#include "base/text/text.hpp"

namespace box::clients {

bool steers_host(std::string_view name) {
  for (const char* start : {"XDG_", "LD_", "DOCKER_", "CONTAINER_", "CONTAINERS_", "MCP_BOX_"}) {
    if (name.starts_with(start)) return true;
  }
  return has({"PATH", "HOME", "TMPDIR", "BASH_ENV", "BROWSER", "GCONV_PATH", "CLAUDE_PROJECT_DIR",
              "WORKSPACE_FOLDER_PATHS"},
             name);
}

bool chooses_engine(std::string_view name) {
  return has({"DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION"}, name);
}

}  // namespace box::clients
