#include "clients/files/client_entry.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace box::clients {
namespace {

constexpr size_t kMaxEntries = 1000;

std::string text_of(const Value& map, std::string_view key) {
  const Value* value = map.find(key);
  return value != nullptr && value->kind == Value::Kind::text ? value->text : "";
}

// Returns false if the value is there but is not a list of strings.
bool read_words(const Value* list, Strings& words) {
  if (list == nullptr) return true;
  for (const Value& item : list->children) {
    if (item.kind != Value::Kind::text) return false;
    words.push_back(item.text);
  }
  return list->kind == Value::Kind::list;
}

ClientEntry read_entry(const Value& value, Strings key_path, const std::string& folder) {
  key_path.push_back(value.key);
  ClientEntry entry{.name = value.key, .key_path = std::move(key_path), .folder = folder};
  const Value* holder = &value;
  // Older versions of Zed keep the command, args and env one level down.
  if (const Value* inner = value.find("command");
      inner != nullptr && inner->kind == Value::Kind::map) {
    holder = inner;
    entry.key_path.emplace_back("command");
    entry.command_key = "path";
  }
  entry.command = text_of(*holder, entry.command_key);
  if (const std::string cwd = text_of(value, "cwd"); !cwd.empty()) entry.folder = cwd;
  const Value* env = holder->find("env");
  if (env != nullptr) {
    for (const Value& variable : env->children) entry.env[variable.key] = variable.text;
  }
  if (trim(entry.command).empty()) {
    const bool remote =
        !(text_of(value, "url") + text_of(value, "serverUrl") + text_of(value, "httpUrl")).empty();
    entry.problem = remote ? "it is a remote URL, and runs nothing here" : "it has no command";
  } else if (!read_words(holder->find("args"), entry.args) ||
             !read_words(value.find("env_vars"), entry.forwarded)) {
    entry.problem = "its args or env_vars are not a list of strings";
  } else if (env != nullptr && env->kind != Value::Kind::map && env->text != "null") {
    entry.problem = "its env is not a map";
  } else if (value.find("envFile") != nullptr) {
    entry.problem = "the variables of its envFile are not known; move them into its env";
  }
  return entry;
}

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

std::vector<ClientEntry> ClientEntry::all_in(const ClientFile& file) {
  std::vector<ClientEntry> entries;
  const auto add = [&](const Strings& section, const std::string& project_folder) {
    const Value* servers = file.find(section);
    if (servers == nullptr || servers->kind != Value::Kind::map) return;
    if (entries.size() + servers->children.size() > kMaxEntries)
      throw UsageError(fmt::format("{} has over the limit of {} servers; is it the right file?",
                                   file.path().string(), kMaxEntries));
    for (const Value& server : servers->children) {
      if (server.kind == Value::Kind::map && servers->find(server.key) == &server)
        entries.push_back(read_entry(server, section, project_folder));
    }
  };
  Strings seen;
  for (const config::Client& client : config::supported_clients()) {
    if (!has(seen, client.section)) add(split(client.section, '.'), "");
    seen.emplace_back(client.section);
  }
  if (const Value* projects = file.root().find("projects")) {
    for (const Value& project : projects->children) {
      const Value* servers = project.find("mcpServers");
      if (servers != nullptr && !servers->children.empty() &&
          projects->find(project.key) == &project)
        add({"projects", project.key, "mcpServers"}, project.key);
    }
  }
  return entries;
}

std::string new_client_file(const config::Client& client, const ClientEntry& entry) {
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

// The name comes first, as --env takes every word that follows it.
std::string claude_command(const ClientEntry& entry) {
  Strings words{"claude", "mcp", "add", entry.name};
  for (const auto& [key, value] : entry.env) append(words, {"--env", key + "=" + value});
  append(words, {"--", entry.command});
  append(words, entry.args);
  return shell_line(words);
}

}  // namespace box::clients
