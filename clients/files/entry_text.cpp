#include "clients/files/entry_text.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace box::clients {
namespace {

using ClientFormat = config::Client::Format;

std::string codex_document(const ClientEntry& entry) {
  const std::string name = is_made_of(entry.name, "_-") ? entry.name : serialize_string(entry.name);
  std::string text = fmt::format("[mcp_servers.{}]\ncommand = {}\nargs = {}\n", name,
                                 serialize_string(entry.command), serialize_strings(entry.args));
  Strings variables;
  for (const auto& [key, value] : entry.env)
    variables.push_back(serialize_member(Syntax::toml, key, serialize_string(value)));
  if (!variables.empty()) text += "env = { " + join(variables, ", ") + " }\n";
  if (!entry.forwarded.empty()) text += "env_vars = " + serialize_strings(entry.forwarded) + "\n";
  return text;
}

nlohmann::ordered_json json_fields(ClientFormat format, const ClientEntry& entry) {
  nlohmann::ordered_json fields;
  if (format == ClientFormat::opencode) {
    Strings words{entry.command};
    append(words, entry.args);
    fields["type"] = "local";
    fields["command"] = words;
    if (!entry.env.empty()) fields["environment"] = entry.env;
    return fields;
  }
  if (format != ClientFormat::plain) fields["type"] = "stdio";
  fields["command"] = entry.command;
  fields["args"] = entry.args;
  if (!entry.env.empty()) fields["env"] = entry.env;
  if (format == ClientFormat::copilot) fields["tools"] = Strings{"*"};
  return fields;
}

}  // namespace

std::string new_client_file(const config::Client& client, const ClientEntry& entry) {
  if (client.format == ClientFormat::codex) return codex_document(entry);
  nlohmann::ordered_json whole;
  nlohmann::ordered_json* servers = &whole;
  for (const std::string& key : split(client.section, '.')) servers = &(*servers)[key];
  (*servers)[entry.name] = json_fields(client.format, entry);
  try {
    return whole.dump(2) + "\n";
  } catch (const nlohmann::json::type_error&) {
    throw UsageError("a path or argument is not UTF-8, which JSON can't hold; rename it");
  }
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
