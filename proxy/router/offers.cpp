#include "proxy/router/offers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/json/string.hpp"

namespace box::proxy {
namespace {

void find_uris(json::View block, std::vector<json::View>& found) {
  const bool embeds = block["type"].equals("resource");
  const json::View uri = embeds ? block["resource"]["uri"] : block["uri"];
  if (uri.is_string()) found.push_back(uri);
}

bool is_missing_or(json::View value, bool (json::View::*is)() const) {
  return !value || (value.*is)();
}

}  // namespace

std::string routable_capabilities(json::View clients) {
  if (!clients.is_object()) return "{}";
  return json::with_members(clients.raw(), clients, [](std::string_view key) {
    return key != "roots" && key != "sampling" && key != "elicitation";
  });
}

std::string meta_like(const Message& request) {
  if (generation_of(request) == Generation::legacy) return "";
  return modern_meta(json::View(routable_capabilities(capabilities_of(request))),
                     client_of(request));
}

std::string merged_capabilities(const Strings& servers) {
  const auto any_has = [&](std::string_view key, std::string_view flag = "") {
    return std::any_of(servers.begin(), servers.end(), [&](const std::string& handshake) {
      const json::View capability = json::View(handshake)["capabilities"][key];
      return handshake.empty() ||
             (flag.empty() ? capability.is_object() : capability[flag].is_true());
    });
  };
  // A list changes whenever a server comes late or ends.
  constexpr std::string_view kChanging = R"({"listChanged":true})";
  json::Object merged;
  merged.raw("tools", kChanging);
  if (any_has("prompts")) merged.raw("prompts", kChanging);
  if (any_has("resources"))
    merged.object("resources", json::Object()
                                   .flag("listChanged", true)
                                   .flag("subscribe", any_has("resources", "subscribe")));
  for (const char* key : {"completions", "logging"}) {
    if (any_has(key)) merged.raw(key, "{}");
  }
  return merged.str();
}

std::string merged_instructions(const Strings& names, const Strings& servers) {
  Strings parts;
  for (size_t at = 0; at < names.size(); ++at) {
    const std::string text = json::View(servers[at])["instructions"].text();
    if (!trim(text).empty())
      parts.push_back(
          fmt::format("# The server {0}, whose tools and prompts start with {0}__\n\n{1}",
                      names[at], trim(text)));
  }
  return join(parts, "\n\n");
}

bool is_fit_to_offer(const ListKind& kind, json::View item) {
  using json::View;
  if (item["name"].text().empty() || item[kind.field].text().empty() ||
      !is_missing_or(item["description"], &View::is_string) ||
      !is_missing_or(item["annotations"], &View::is_object) ||
      !is_missing_or(item["arguments"], &View::is_array)) {
    return false;
  }
  return kind.key != "tools" || (item["inputSchema"]["type"].equals("object") &&
                                 !item["execution"]["taskSupport"].equals("required"));
}

std::string carried_tool(json::View tool, Generation generation) {
  const bool output_fits =
      generation == Generation::modern || tool["outputSchema"]["type"].equals("object");
  return json::with_members(tool.raw(), tool, [&](std::string_view key) {
    return key == "execution" || (key == "outputSchema" && !output_fits);
  });
}

std::optional<std::string> with_public_uris(std::string_view reply, json::View result,
                                            size_t server, const UriOwners& owners) {
  if (!contains(result.raw(), "\"uri\"")) return std::nullopt;
  std::vector<json::View> uris;
  for (const auto& [key, list] : result.items()) {
    if (!key.equals("content") && !key.equals("contents") && !key.equals("messages")) continue;
    for (const json::Item& item : list.items())
      find_uris(key.equals("messages") ? item.value["content"] : item.value, uris);
  }
  std::string edited;
  const char* copied = reply.data();
  for (const json::View uri : uris) {
    const std::string own = uri.text();
    const std::string shown = owners.public_uri(server, own);
    if (shown == own) continue;
    json::append_quoted(edited.append(copied, uri.raw().data()), shown);
    copied = uri.raw().data() + uri.raw().size();
  }
  if (edited.empty()) return std::nullopt;
  edited.append(copied, reply.data() + reply.size());
  return edited;
}

}  // namespace box::proxy
