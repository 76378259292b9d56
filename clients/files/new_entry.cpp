#include "clients/files/new_entry.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/os/paths.hpp"

namespace box::clients {
namespace {

std::string toml_document(const ClientEntry& entry) {
  const std::string name = is_made_of(entry.name, "_-") ? entry.name : serialize_string(entry.name);
  Strings variables;
  for (const auto& [key, value] : entry.env)
    variables.push_back(serialize_member(Syntax::toml, key, serialize_string(value)));
  return fmt::format("[mcp_servers.{}]\ncommand = {}\nargs = {}\n{}", name,
                     serialize_string(entry.command), serialize_strings(entry.args),
                     variables.empty() ? "" : "env = { " + join(variables, ", ") + " }\n");
}

}  // namespace

std::string document_for(const config::Client& client, const ClientEntry& entry) {
  if (client.user_file.ends_with(".toml")) return toml_document(entry);
  nlohmann::ordered_json whole;
  nlohmann::ordered_json* servers = &whole;
  for (const std::string& key : split(client.section, '.')) servers = &(*servers)[key];
  nlohmann::ordered_json& fields = (*servers)[entry.name];
  if (client.name == "vscode") fields["type"] = "stdio";
  fields["command"] = entry.command;
  fields["args"] = entry.args;
  if (!entry.env.empty()) fields["env"] = entry.env;
  try {
    return whole.dump(2) + "\n";
  } catch (const nlohmann::json::type_error&) {
    throw UsageError("a path or argument is not UTF-8, which JSON can't hold; rename it");
  }
}

ClientEntry own_entry(const std::string& name, const Strings& arguments, Strings variables) {
  ClientEntry entry{.name = name, .command = own_executable(), .args = arguments};
  if (!environment("MCP_BOX_HOME").empty()) entry.env["MCP_BOX_HOME"] = state_folder();
  append(variables, {"XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "DOCKER_HOST",
                     "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS",
                     "DOCKER_TLS_VERIFY", "CONTAINER_HOST", "CONTAINER_CONNECTION"});
  for (const std::string& variable : variables) {
    if (const std::string value = environment(variable.c_str()); !value.empty())
      entry.env[variable] = value;
  }
  return entry;
}

// The name comes first, as --env takes every word that follows it.
std::string claude_command(const ClientEntry& entry) {
  Strings words{"claude", "mcp", "add", entry.name};
  for (const auto& [key, value] : entry.env) append(words, {"--env", key + "=" + value});
  append(words, {"--", entry.command});
  append(words, entry.args);
  return shell_line(words);
}

}  // namespace box::clients
