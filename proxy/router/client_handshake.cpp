#include "proxy/router/client_handshake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/json/string.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/handshake.hpp"
#include "proxy/router/routable.hpp"

namespace box::proxy {
namespace {

std::string merged_capabilities(const ServerTable& servers) {
  const auto any_has = [&](std::string_view key, std::string_view flag = "") {
    return std::ranges::any_of(servers, [&](const RoutedServer& server) {
      const json::View capability = json::View(server.handshake)["capabilities"][key];
      return server.handshake.empty() ||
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

// Returns a JSON string, or "" if no server has instructions.
std::string merged_instructions(const ServerTable& servers) {
  Strings parts;
  for (const RoutedServer& server : servers) {
    const std::string text = json::View(server.handshake)["instructions"].text();
    if (!trim(text).empty())
      parts.push_back(
          fmt::format("# The server {0}, whose tools and prompts start with {0}__\n\n{1}",
                      server.name, trim(text)));
  }
  return parts.empty() ? "" : json::quote(join(parts, "\n\n"));
}

}  // namespace

bool ClientHandshake::accept(const Message& request, Generation generation) {
  if (!only_discovery_ && (generation != generation_ || request.method == "initialize"))
    return false;
  only_discovery_ = only_discovery_ && request.method == "server/discover";
  generation_ = generation;
  return true;
}

std::string ClientHandshake::finish(const Message& request) {
  is_done_ = true;
  Strings failures;
  for (const RoutedServer& server : servers_) {
    if (server.ended || !server.handshake_error.empty())
      failures.push_back(
          server.name + ": " +
          server.ended.value_or(replace_all(server.handshake_error, "mcp-box: ", "")));
  }
  // A client shows an error, but not an empty list's reason.
  if (failures.size() == servers_.size())
    return error_reply(request.id, ErrorCode::unavailable, join(failures, "\n"));
  // A client of both generations then sends `initialize`. One that asks again has no other way.
  if (is_better_served_as_legacy(request) && std::exchange(may_turn_down_discovery_, false)) {
    return error_reply(
        request.id, ErrorCode::unknown_method,
        "these servers can only use roots, sampling and elicitation after 'initialize'. "
        "For a client that can't send that, add --always-modern to 'mcp-box serve'");
  }
  return result_reply(
      request.id, handshake_result(generation_of(request), agreed_revision(revision_of(request)),
                                   json::View(merged_capabilities(servers_)),
                                   json::View(merged_instructions(servers_))));
}

// A legacy server's requests can't reach a modern client. So if no server is known to be modern, a
// client that could answer them loses by the modern revision, and gains nothing.
bool ClientHandshake::is_better_served_as_legacy(const Message& request) const {
  const auto is_modern = [](const RoutedServer& server) {
    return !server.ended && !server.handshake.empty() &&
           !is_marked_as_legacy(json::View(server.handshake));
  };
  return generation_of(request) == Generation::modern && only_discovery_ &&
         routable_capabilities(capabilities_of(request)) != "{}" &&
         std::ranges::none_of(servers_, is_modern);
}

}  // namespace box::proxy
