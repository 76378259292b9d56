#include "clients/files/client_entry.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace box::clients {
namespace {

constexpr size_t kMaxEntries = 1000;

std::string text_of(const Value& map, std::string_view key) {
  const Value* value = map.find(key);
  return value != nullptr && value->kind == Value::Kind::text ? value->text : "";
}

bool has_member_of_kind(const Value& map, std::string_view key, Value::Kind kind) {
  const Value* value = map.find(key);
  return value != nullptr && value->kind == kind;
}

bool has_url(const Value& map) {
  return !(text_of(map, "url") + text_of(map, "serverUrl") + text_of(map, "httpUrl")).empty();
}

// Tells a server from the other settings that may stand beside it.
bool looks_like_server(const Value& map) {
  return has_url(map) || has_member_of_kind(map, "command", Value::Kind::text) ||
         has_member_of_kind(map, "command", Value::Kind::list) ||
         has_member_of_kind(map, "args", Value::Kind::list);
}

bool is_opencode_entry(const ClientEntry& entry) {
  return entry.args_key == entry.command_key;
}

std::string from_opencode_references(const std::string& text) {
  return replace_all(replace_all(text, "{env:", "${env:"), "{file:", "${file:");
}

std::string to_opencode_references(const std::string& text) {
  return replace_all(replace_all(text, "${env:", "{env:"), "${file:", "{file:");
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

// Reads Codex's env_vars, whose items are names or {name, source}. Returns a problem, or "".
std::string read_forwarded(const Value* list, Strings& names) {
  if (list == nullptr) return "";
  constexpr const char* kNotNames = "its env_vars are not a list of names";
  if (list->kind != Value::Kind::list) return kNotNames;
  for (const Value& item : list->children) {
    if (text_of(item, "source") == "remote")
      return "its env_vars come from a remote machine, so it does not run here";
    names.push_back(item.kind == Value::Kind::text ? item.text : text_of(item, "name"));
    if (names.back().empty()) return kNotNames;
  }
  return "";
}

// Notes which keys this entry uses, and returns the map that has them.
const Value& find_keys(const Value& server, ClientEntry& entry) {
  // Older versions of Zed keep the command, args and env one level down, and so may Cline.
  if (has_member_of_kind(server, "command", Value::Kind::map)) {
    entry.key_path.emplace_back("command");
    entry.command_key = "path";
    return *server.find("command");
  }
  if (server.find("command") == nullptr &&
      has_member_of_kind(server, "transport", Value::Kind::map)) {
    entry.key_path.emplace_back("transport");
    return *server.find("transport");
  }
  if (entry.key_path[0] == "mcp" && (has_member_of_kind(server, "command", Value::Kind::list) ||
                                     (entry.key_path.size() == 2 && has_url(server)))) {
    entry.args_key = entry.command_key;
    entry.env_key = "environment";
  }
  return server;
}

// Takes the program off the front of the list, and gives the references their usual form.
void normalize_opencode_entry(ClientEntry& entry) {
  entry.args = strings_of(entry.args, from_opencode_references);
  if (!entry.args.empty()) {
    entry.command = entry.args.front();
    entry.args.erase(entry.args.begin());
  }
  for (auto& [name, value] : entry.env) value = from_opencode_references(value);
  entry.folder = from_opencode_references(entry.folder);
  if (!entry.remote) return;
  entry.remote->url = from_opencode_references(entry.remote->url);
  for (auto& [name, value] : entry.remote->headers) value = from_opencode_references(value);
}

ClientEntry read_entry(const Value& server, Strings key_path, const std::string& folder) {
  key_path.push_back(server.key);
  ClientEntry entry{.name = server.key, .key_path = std::move(key_path), .folder = folder};
  const Value& holder = find_keys(server, entry);
  entry.command = text_of(holder, entry.command_key);
  const bool has_words = read_words(holder.find(entry.args_key), entry.args);
  for (const Value* map : {&server, &holder}) {
    if (const std::string cwd = text_of(*map, "cwd"); !cwd.empty()) entry.folder = cwd;
  }
  const Value* env = holder.find(entry.env_key);
  if (env != nullptr) {
    for (const Value& variable : env->children) entry.env[variable.key] = variable.text;
  }
  entry.env_file = text_of(server, "envFile");
  if (has_url(holder) && entry.command.empty() && entry.args.empty())
    entry.remote = RemoteEntry::read(holder);
  if (is_opencode_entry(entry)) normalize_opencode_entry(entry);
  if (trim(entry.command).empty()) {
    entry.problem = has_url(holder)
                        ? "it is a remote URL; --remote gives it the same policy and log"
                        : "it has no command";
  } else if (!has_words) {
    entry.problem = fmt::format("its '{}' is not a list of strings", entry.args_key);
  } else if (env != nullptr && env->kind != Value::Kind::map && env->text != "null") {
    entry.problem = fmt::format("its {} is not a map", entry.env_key);
  } else {
    entry.problem = read_forwarded(server.find("env_vars"), entry.forwarded);
  }
  return entry;
}

// Claude Code and Copilot CLI also take a file that has its servers at the top, with no section.
bool may_be_flat(const ClientFile& file) {
  return lower(file.path().native()).ends_with("mcp.json") &&
         file.root().find("mcpServers") == nullptr;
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
    // Other clients keep settings under opencode's key, and a file's top may hold anything.
    const bool is_shared = section.empty() || section == Strings{"mcp"};
    for (const Value& server : servers->children) {
      if (server.kind == Value::Kind::map && servers->find(server.key) == &server &&
          (!is_shared || looks_like_server(server)))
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
  if (entries.empty() && may_be_flat(file)) add({}, "");
  return entries;
}

void ClientEntry::set_command(ClientFile& file, const std::string& program) const {
  if (!is_opencode_entry(*this)) return file.set(key_path, command_key, serialize_string(program));
  Strings words;
  read_words(file.find(key_path)->find(command_key), words);
  words.at(0) = to_opencode_references(program);
  file.set_strings(key_path, command_key, words, "");
}

void ClientEntry::set_args(ClientFile& file, const Strings& words) const {
  if (!is_opencode_entry(*this)) return file.set_strings(key_path, args_key, words, command_key);
  Strings line{file.find(key_path)->find(command_key)->children.at(0).text};
  append(line, strings_of(words, to_opencode_references));
  file.set_strings(key_path, command_key, line, "");
}

void ClientEntry::add_variable(ClientFile& file, const std::string& variable,
                               const std::string& value) const {
  Strings env_path = key_path;
  env_path.push_back(env_key);
  const Value* map = file.find(env_path);
  if (map == nullptr || map->text == "null") file.set(key_path, env_key, "{}", args_key);
  file.set(env_path, variable,
           serialize_string(is_opencode_entry(*this) ? to_opencode_references(value) : value));
}

std::string ClientEntry::as_written(const std::string& text) const {
  const std::string quoted =
      serialize_string(is_opencode_entry(*this) ? to_opencode_references(text) : text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace box::clients
