#include "proxy/router/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxStreams = 100;
constexpr auto kResourceLists = std::span(kListKinds).last<2>();
static_assert(kResourceLists[0].capability == "resources" &&
              kResourceLists[1].capability == "resources");

// One attempt to find where a request goes.
struct Dispatch {
  RouterParts& parts;
  const Message& request;
  Instant time;
  bool has_lists = false;

  void run() const {
    const std::string& method = request.method;
    const json::View ref = method == "completion/complete" ? request.params["ref"] : json::View();
    if (method == "tools/call") {
      by_name(request.name, list_kind(policy::Kind::tool));
    } else if (method == "prompts/get" || ref["type"].equals("ref/prompt")) {
      by_name(ref ? ref["name"] : request.name, list_kind(policy::Kind::prompt));
    } else if (ref || method == "resources/read" || method == "resources/subscribe" ||
               method == "resources/unsubscribe") {
      by_uri(ref ? ref["uri"] : request.uri);
    } else if (const ListKind* kind = list_kind(method)) {
      list(*kind);
    } else if (is_stream(method) && request.id && generation_of(request) == Generation::modern) {
      listen();
    } else {
      refuse("route", ErrorCode::unknown_method,
             fmt::format("the method '{}' belongs to no one server, so 'serve' can't pass it on",
                         method));
    }
  }

  void list(const ListKind& kind) const {
    if (request.params["cursor"].is_string()) {
      refuse("protocol.invalid", ErrorCode::invalid_params,
             "this list has one page, and no such cursor");
    } else if (has_lists) {
      parts.actions.to_client(parts.lists.reply(request, kind), true);
    } else if (request.id) {
      wait_for_lists({&kind, 1});
    }
  }

  void by_name(json::View name, const ListKind& kind) const {
    const std::string whole = name.text();
    const auto [prefix, rest] = split_public_name(whole);
    const auto server = std::ranges::find(parts.servers, prefix, &RoutedServer::name);
    const auto at = static_cast<size_t>(server - parts.servers.begin());
    std::string own(server != parts.servers.end() ? rest : "");
    if (is_shortened(own) && !server->ended) {
      own = parts.lists.own_name(at, kind, whole);
      if (own.empty() && !has_lists) return wait_for_lists({&kind, 1}, at);
    }
    if (!own.empty()) return send(at, json::with_value(request.line, name, json::quote(own)));
    refuse("route", ErrorCode::invalid_params,
           fmt::format("'{}' is not among the {}; each is named SERVER__NAME",
                       head(whole, kMaxNameBytes), kind.key));
  }

  void by_uri(json::View uri) const {
    const auto resource = uri.is_string() ? find_resource(uri.text()) : std::nullopt;
    if (resource) {
      send(resource->server, uri.equals(resource->uri)
                                 ? std::string(request.line)
                                 : json::with_value(request.line, uri, json::quote(resource->uri)));
    } else if (!has_lists) {
      wait_for_lists(kResourceLists);
    } else {
      refuse(
          "route",
          generation_of(request) == Generation::modern ? ErrorCode::invalid_params
                                                       : ErrorCode::legacy_unknown_resource,
          "no server has shown such a resource; put mcp-box://SERVER/ before its URI to name one");
    }
  }

  void listen() const {
    std::vector<Strings> uris(parts.servers.size());
    for (const std::string& uri : filter_of(request.params)["resourceSubscriptions"].texts()) {
      const auto resource = find_resource(uri);
      if (!resource && !has_lists) return wait_for_lists(kResourceLists);
      if (resource) uris[resource->server].push_back(json::quote(resource->uri));
    }
    if (parts.subscriptions.streams().size() < kMaxStreams)
      return parts.subscriptions.listen(request, uris);
    refuse("limit.open", ErrorCode::limit,
           fmt::format("the limit of {} streams is reached; cancel one", kMaxStreams));
  }

  std::optional<UriOwners::Resource> find_resource(const std::string& uri) const {
    if (auto known = parts.uri_owners.resolve(uri); known || !has_lists) return known;
    // A server need not list all that it has, so the only one with resources gets any URI.
    const auto offers = [](const RoutedServer& server) { return server.offers("resources"); };
    if (std::ranges::count_if(parts.servers, offers) != 1) return std::nullopt;
    const auto at =
        static_cast<size_t>(std::ranges::find_if(parts.servers, offers) - parts.servers.begin());
    parts.uri_owners.claim(at, uri);
    return UriOwners::Resource{at, uri};
  }

  void send(size_t at, std::string line) const {
    const RoutedServer& server = parts.servers[at];
    if (server.ended) {
      refuse("server.down", ErrorCode::unavailable,
             fmt::format("the server {} has ended: {}", server.name, *server.ended));
    } else if (parts.actions.is_full(at)) {
      refuse(
          "limit.waiting", ErrorCode::limit,
          fmt::format("the server {} is not reading its requests; try again later", server.name));
    } else {
      parts.routes.send(request, at, std::move(line));
    }
  }

  void wait_for_lists(std::span<const ListKind> kinds, std::optional<size_t> only = {}) const {
    if (!parts.fan_outs.ask_for_lists(request, kinds, only, time))
      refuse("limit.waiting", ErrorCode::limit,
             "too many requests are waiting for the servers' lists; try again later");
  }

  void refuse(std::string_view rule, ErrorCode code, const std::string& reason) const {
    parts.rejector.refuse(request, rule, code, reason);
  }
};

}  // namespace

void dispatch(RouterParts& parts, const Message& request, Instant time, bool has_lists) {
  // The reply to a request for a list claims the schemes in that list by itself.
  if (has_lists && list_kind(request.method) == nullptr) {
    for (const ListKind& kind : kResourceLists) parts.lists.claim_schemes(kind);
  }
  Dispatch{parts, request, time, has_lists}.run();
}

}  // namespace box::proxy
