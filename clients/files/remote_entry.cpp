#include "clients/files/remote_entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace box::clients {
namespace {

// A client refuses these keys beside a command, or would go on using the URL.
bool is_remote_key(std::string_view key) {
  return has({"url", "httpUrl", "serverUrl", "headers", "transport", "oauth", "auth", "scopes",
              "http_headers", "env_http_headers", "bearer_token", "bearer_token_env_var"},
             key);
}

bool is_type_key(std::string_view key) {
  return key == "type" || key == "transportType";
}

void read_headers(const Value& member, RemoteEntry& remote) {
  if (member.key == "bearer_token") {
    remote.headers.emplace_back("Authorization", "Bearer " + member.text);
  } else if (member.key == "bearer_token_env_var") {
    remote.headers.emplace_back("Authorization", "Bearer {secret:" + member.text + "}");
    remote.needed_variables.push_back(member.text);
  } else if (has({"headers", "http_headers", "env_http_headers"}, member.key)) {
    const bool names_variables = member.key == "env_http_headers";
    if (member.kind != Value::Kind::map && member.text != "null")
      remote.problem = fmt::format("its '{}' is not a map", member.key);
    for (const Value& header : member.children) {
      remote.headers.emplace_back(header.key,
                                  names_variables ? "{secret:" + header.text + "}" : header.text);
      if (names_variables) remote.optional_variables.push_back(header.text);
    }
  }
}

void read_scopes(const Value& scopes, RemoteEntry& remote) {
  const std::string text = scopes.kind == Value::Kind::list
                               ? join(strings_of(scopes.children, &Value::text), " ")
                               : scopes.text;
  if (!text.empty()) append(remote.connector_args, {"--scope", text});
}

// A client that was registered by hand works only with its own callback. Claude Code's, which
// `callbackPort` chooses, has the same form as ours.
void read_login(const Value& login, RemoteEntry& remote) {
  const bool has_our_callback = login.find("callbackPort") != nullptr;
  if (login.kind == Value::Kind::text && login.text != "oauth")
    remote.problem = fmt::format("its '{}' has no equal in a box", login.key);
  for (const Value& setting : login.children) {
    if (setting.key == "scope" || setting.key == "scopes") {
      read_scopes(setting, remote);
    } else if (has_our_callback && has({"clientId", "callbackPort"}, setting.key)) {
      append(remote.connector_args,
             {setting.key == "clientId" ? "--client-id" : "--callback-port", setting.text});
    } else if (setting.key != "enabled") {
      remote.problem = fmt::format(
          "its {}.{} is for the client's own login; register a client for mcp-box, and give that "
          "with -- --client-id",
          login.key, setting.key);
    }
  }
}

// The lines of a TOML table are not one piece of text, so it comes back in braces.
std::string serialized_in_one_piece(const ClientFile& file, Strings key_path, const Value& member) {
  if (!member.is_table) return file.serialized(key_path, member.key);
  key_path.push_back(member.key);
  const Strings members = strings_of(member.children, [&](const Value& child) {
    return serialize_member(file.syntax(), child.key,
                            serialized_in_one_piece(file, key_path, child));
  });
  return "{ " + join(members, ", ") + " }";
}

}  // namespace

RemoteEntry RemoteEntry::read(const Value& map) {
  RemoteEntry remote;
  for (const char* key : {"httpUrl", "serverUrl", "url"}) {
    const Value* url = map.find(key);
    if (remote.url.empty() && url != nullptr && url->kind == Value::Kind::text)
      remote.url = url->text;
  }
  for (const Value& member : map.children) {
    read_headers(member, remote);
    if (member.key == "oauth" || member.key == "auth") read_login(member, remote);
    if (member.key == "scopes") read_scopes(member, remote);
    if ((is_type_key(member.key) || member.key == "transport") && member.text == "sse")
      remote.connector_args.emplace_back("--sse");
    const bool has_no_equal =
        has({"headersHelper", "oauth_resource", "targetAudience", "clientCert"}, member.key) ||
        (member.key == "authProviderType" && member.text != "dynamic_discovery");
    if (has_no_equal) remote.problem = fmt::format("its '{}' has no equal in a box", member.key);
  }
  return remote;
}

// The first member that goes is renamed instead, so that the command takes its place in the layout.
std::vector<ReplacedMember> replace_url_with_command(ClientFile& file, const Strings& key_path,
                                                     const std::string& command,
                                                     const Strings& forwarded) {
  const std::vector<Value> old = file.find(key_path)->children;
  const auto first = std::ranges::find_if(
      old, [](const Value& member) { return is_remote_key(member.key) && !member.is_table; });
  if (first == old.end() || std::ranges::count(old, "command", &Value::key) > 0)
    throw UsageError("it has both a URL and a command; keep one");
  std::vector<ReplacedMember> members{{first->key, file.serialized(key_path, first->key)}};
  std::string before = first->key;
  for (const Value& member : old) {
    if (&member != &*first && (is_remote_key(member.key) || is_type_key(member.key)))
      members.push_back({member.key, serialized_in_one_piece(file, key_path, member), before});
    if (!member.is_table) before = member.key;
  }
  for (auto member = members.rbegin(); member != members.rend() - 1; ++member) {
    if (is_type_key(member->key)) {
      const bool is_opencode = command.starts_with('[');
      file.set(key_path, member->key, serialize_string(is_opencode ? "local" : "stdio"));
    } else {
      file.erase(key_path, member->key);
    }
  }
  file.rename(key_path, first->key, "command");
  file.set(key_path, "command", command);
  if (!forwarded.empty()) {
    members.push_back({"env_vars", file.serialized(key_path, "env_vars")});
    file.set(key_path, "env_vars", serialize_strings(forwarded), "command");
  }
  return members;
}

void replace_command_with_url(ClientFile& file, const Strings& key_path,
                              const std::vector<ReplacedMember>& members) {
  const std::string& first = members.at(0).key;
  file.rename(key_path, "command", first);
  for (const ReplacedMember& member : members) {
    const bool has_place = file.find(key_path)->find(member.after) != nullptr;
    file.set(key_path, member.key, member.serialized, has_place ? member.after : first);
  }
}

}  // namespace box::clients
