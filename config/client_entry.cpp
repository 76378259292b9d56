#include "config/client_entry.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/paths.hpp"

namespace box::config {

std::string client_entry(const std::string& name, const Words& arguments, Words variables) {
  nlohmann::ordered_json entry{{"command", own_executable().string()}, {"args", arguments}};
  if (!environment("MCP_BOX_HOME").empty()) entry["env"]["MCP_BOX_HOME"] = state_folder().string();
  append(variables, {"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST",
                     "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS",
                     "DOCKER_TLS_VERIFY", "CONTAINER_HOST", "CONTAINER_CONNECTION"});
  for (const std::string& variable : variables) {
    if (const std::string value = environment(variable.c_str()); !value.empty()) {
      entry["env"][variable] = value;
    }
  }
  nlohmann::ordered_json document;
  document["mcpServers"][name] = entry;
  try {
    return document.dump(2) + "\n";
  } catch (const nlohmann::json::type_error&) {
    throw UsageError("a path or argument is not UTF-8, which JSON can't hold; rename it");
  }
}

}  // namespace box::config
