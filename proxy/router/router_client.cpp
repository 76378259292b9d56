// What a router does with the client's messages.

#include <fmt/format.h>

#include <algorithm>

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/limits.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/router/router.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxStreams = 100;

const std::vector<const ListKind*>& resource_lists() {
  static const std::vector kinds{list_kind("resources/list"),
                                 list_kind("resources/templates/list")};
  return kinds;
}

// No server may start a task, whose id would have no owner.
std::string without_tasks(const Message& request, std::string line) {
  const auto params = [&] { return json::View(trim(line))["params"]; };
  if (request.task) line = with_only(line, params(), "task", "");
  if (capabilities_of(request)["extensions"]) {
    const json::View declared = capabilities_of({.meta = params()["_meta"]});
    line = json::with_value(line, declared, routable_capabilities(declared));
  }
  return line;
}

}  // namespace

void Router::from_client(const Frame& frame, Instant time) {
  const Message message = frame.too_large ? Message() : parser_.parse(frame.line);
  if (message.kind == Message::Kind::reply) {
    answer_question(message.id, [&](json::View id) {
      return json::with_value(message.line, message.id, id.raw());
    });
  } else if (message.kind == Message::Kind::notification &&
             message.method.starts_with("notifications/")) {
    client_notification(message);
  } else if (message.kind == Message::Kind::request ||
             message.kind == Message::Kind::notification) {
    if (admit(message, time)) client_request(message, time);
  } else {
    rejector_.refuse_malformed(frame, time);
    for (const Envelope& envelope : frame.too_large ? frame.envelopes : sniff(message.line)) {
      if (!envelope.is_reply()) continue;
      answer_question(json::View(envelope.id), [](json::View id) {
        return error_reply(id, ErrorCode::invalid_request,
                           "the client's reply was malformed or too large");
      });
    }
  }
}

// False if it was answered. The first request settles the era, and opens with the servers.
bool Router::admit(const Message& request, Instant time) {
  if (request.id) {
    const std::string key = id_key(request.id);
    const auto has_id = [&](const auto& entry) { return entry.second.id_key == key; };
    if (routes_.contains(key) || streams_.contains(key) ||
        std::any_of(fan_outs_.begin(), fan_outs_.end(), has_id)) {
      rejector_.refuse(request, "protocol.id", ErrorCode::invalid_request,
                       "the message was refused: a request with its id is still open");
      return false;
    }
  }
  const Generation generation =
      request.method == "server/discover" ? Generation::modern : generation_of(request);
  std::string reply = generation == Generation::modern ? refusal_of_revision(request) : "";
  if (generation == Generation::legacy && request.method == "ping")
    reply = result_reply(request.id, "{}");
  if (!reply.empty()) {
    if (request.id) actions_.to_client(reply, true);
    return false;
  }
  if (generation_ && (generation != *generation_ || request.method == "initialize") &&
      !only_probed_) {
    rejector_.refuse(
        request, "protocol.invalid",
        request.method == "server/discover" ? ErrorCode::unknown_method
                                            : ErrorCode::invalid_request,
        "this connection has been opened already, and keeps to that revision of the protocol");
    return false;
  }
  only_probed_ = only_probed_ && request.method == "server/discover";
  if (generation_ == generation && !is_handshake(request.method)) return true;
  if (generation_ && generation_ != generation) {
    fetches_.clear();
    while (!fan_outs_.empty()) finish_if_whole(fan_outs_.begin()->first, time);
    for (size_t server = 0; server < servers_.size(); ++server) actions_.renew(server);
  }
  generation_ = generation;
  const bool opens = is_handshake(request.method) && request.id;
  const auto fan_out = opens ? std::optional(begin_fan_out(request, false)) : std::nullopt;
  open_servers(request, fan_out, time);
  if (fan_out) finish_if_whole(*fan_out, time);
  return !opens;
}

void Router::client_request(const Message& request, Instant time) {
  if (const ListKind* kind = list_kind(request.method)) {
    if (request.params["cursor"].is_string()) {
      rejector_.refuse(request, "protocol.invalid", ErrorCode::invalid_params,
                       "this list has one page, and no such cursor");
    } else if (request.id) {
      gather_lists(request, {kind}, std::nullopt, time);
    }
  } else if (request.method == "logging/setLevel" && generation_ == Generation::legacy &&
             request.id) {
    to_all(json::with_value(request.line, request.id, json::quote(new_id())), "logging");
    actions_.to_client(result_reply(request.id, "{}"), true);
  } else {
    route(request, time, false);
  }
}

void Router::route(const Message& request, Instant time, bool has_looked) {
  const std::string& method = request.method;
  if (method == "tools/call") {
    route_by_name(request, request.name, *list_kind("tools/list"), time, has_looked);
    return;
  }
  const json::View completed =
      method == "completion/complete" ? request.params["ref"] : json::View();
  if (method == "prompts/get" || completed["type"].equals("ref/prompt")) {
    route_by_name(request, completed ? completed["name"] : request.name, *list_kind("prompts/list"),
                  time, has_looked);
  } else if (completed || method == "resources/read" || method == "resources/subscribe" ||
             method == "resources/unsubscribe") {
    route_by_uri(request, completed ? completed["uri"] : request.uri, time, has_looked);
  } else if (is_stream(method) && request.id && generation_ == Generation::modern) {
    listen(request, time, has_looked);
  } else {
    rejector_.refuse(
        request, "route", ErrorCode::unknown_method,
        fmt::format("the method '{}' belongs to no one server, so 'serve' can't pass it on",
                    method));
  }
}

void Router::route_by_name(const Message& request, json::View name, const ListKind& kind,
                           Instant time, bool has_looked) {
  const std::string whole = name.text();
  const std::string_view prefix = split_public_name(whole).first;
  std::string own(split_public_name(whole).second);
  const auto server = std::find_if(servers_.begin(), servers_.end(),
                                   [&](const Server& each) { return each.name == prefix; });
  const auto at = static_cast<size_t>(server - servers_.begin());
  if (server != servers_.end() && !server->ended && is_cut(own)) {
    own.clear();
    for (const std::string& item : server->lists[kind.method]) {
      const std::string listed = json::View(item)["name"].text();
      if (own.empty() && public_name(prefix, listed) == whole) own = listed;
    }
    if (own.empty() && !has_looked) {
      gather_lists(request, {&kind}, at, time);
      return;
    }
  }
  if (server == servers_.end() || own.empty()) {
    rejector_.refuse(request, "route", ErrorCode::invalid_params,
                     fmt::format("'{}' is not among the {}; each is named SERVER__NAME",
                                 head(whole, kMaxNameBytes), kind.key));
    return;
  }
  pass_on(request, at, json::with_value(request.line, name, json::quote(own)));
}

std::optional<UriOwners::Resource> Router::find_resource(const std::string& uri, bool has_looked) {
  if (auto known = uri_owners_.resolve(uri); known || !has_looked) return known;
  // A server need not list all that it has.
  std::vector<size_t> candidates;
  for (size_t server = 0; server < servers_.size(); ++server) {
    if (offers(server, "resources")) candidates.push_back(server);
  }
  if (candidates.size() != 1) return std::nullopt;
  uri_owners_.claim(candidates[0], uri);
  return UriOwners::Resource{candidates[0], uri};
}

void Router::route_by_uri(const Message& request, json::View uri, Instant time, bool has_looked) {
  const auto resource = uri.is_string() ? find_resource(uri.text(), has_looked) : std::nullopt;
  if (resource) {
    pass_on(request, resource->server,
            uri.equals(resource->uri)
                ? std::string(request.line)
                : json::with_value(request.line, uri, json::quote(resource->uri)));
  } else if (!has_looked) {
    gather_lists(request, resource_lists(), std::nullopt, time);
  } else {
    rejector_.refuse(
        request, "route",
        generation_ == Generation::modern ? ErrorCode::invalid_params
                                          : ErrorCode::legacy_unknown_resource,
        "no server has shown such a resource; put mcp-box://SERVER/ before its URI to name one");
  }
}

void Router::pass_on(const Message& request, size_t server, std::string line) {
  const Server& owner = servers_[server];
  if (owner.ended) {
    rejector_.refuse(request, "server.down", ErrorCode::unavailable,
                     fmt::format("the server {} has ended: {}", owner.name, *owner.ended));
    return;
  }
  if (actions_.is_full(server)) {
    rejector_.refuse(
        request, "limit.waiting", ErrorCode::limit,
        fmt::format("the server {} is not reading its requests; try again later", owner.name));
    return;
  }
  if (request.id) {
    const json::View token = request.meta["progressToken"];
    const bool owns_token =
        is_request_id(token) && progress_owners_.try_emplace(id_key(token), server).second;
    routes_[id_key(request.id)] = {server, std::string(request.id.raw()),
                                   owns_token ? id_key(token) : ""};
  }
  actions_.to_server(server, without_tasks(request, std::move(line)));
}

// Each server gets a stream of the same id, with only its own resources.
void Router::listen(const Message& request, Instant time, bool has_looked) {
  const json::View filter = filter_of(request.params);
  std::vector<Strings> uris(servers_.size());
  for (const std::string& uri : filter["resourceSubscriptions"].texts()) {
    const auto resource = find_resource(uri, has_looked);
    if (resource) uris[resource->server].push_back(json::quote(resource->uri));
    if (resource || has_looked) continue;
    gather_lists(request, resource_lists(), std::nullopt, time);
    return;
  }
  if (streams_.size() >= kMaxStreams) {
    rejector_.refuse(request, "limit.open", ErrorCode::limit,
                     fmt::format("the limit of {} streams is reached; cancel one", kMaxStreams));
    return;
  }
  streams_[id_key(request.id)] = {std::string(request.id.raw()), std::string(filter.raw())};
  actions_.to_client(acknowledgement(request.id, filter), true);
  const std::string meta = meta_like(request);
  for (size_t server = 0; server < servers_.size(); ++server) {
    json::Object params;
    params.raw("_meta", meta).raw("notifications", filter_for_all_lists(uris[server]));
    if (offers(server, ""))
      actions_.to_server(server, own_message(request.id, request.method, params.str()));
  }
}

void Router::client_notification(const Message& notification) {
  const std::string& method = notification.method;
  if (method == "notifications/cancelled") {
    client_cancels(notification.request_id);
  } else if (method == "notifications/progress") {
    const json::View token = notification.params["progressToken"];
    const auto question = questions_.find(token.text());
    if (question == questions_.end() || question->second.progress_token.empty() ||
        actions_.is_full(question->second.server))
      return;
    actions_.to_server(question->second.server,
                       json::with_value(notification.line, token, question->second.progress_token));
  } else if (generation_ == Generation::legacy && (method == "notifications/initialized" ||
                                                   method == "notifications/roots/list_changed")) {
    to_all(own_message({}, method, "{}"));
  }
}

void Router::client_cancels(json::View id) {
  if (!is_request_id(id)) return;
  const std::string key = id_key(id);
  if (const auto route = routes_.extract(key)) {
    progress_owners_.erase(route.mapped().progress_key);
    actions_.to_server(route.mapped().server, cancellation(id));
  }
  if (streams_.erase(key) > 0) to_all(cancellation(id));
  std::erase_if(fan_outs_, [&](const auto& entry) {
    if (entry.second.id_key == key) gathered_bytes_ -= entry.second.request.view().text.size();
    return entry.second.id_key == key;
  });
}

// `line_for` makes the reply, given the id that the server used.
void Router::answer_question(json::View id,
                             const std::function<std::string(json::View)>& line_for) {
  const auto entry = questions_.extract(id.text());
  if (!entry) return;
  const Question& question = entry.mapped();
  servers_[question.server].questions.erase(id_key(json::View(question.id)));
  actions_.to_server(question.server, line_for(json::View(question.id)));
}

void Router::to_all(const std::string& line, std::string_view capability) {
  for (size_t server = 0; server < servers_.size(); ++server) {
    if (offers(server, capability) && !actions_.is_full(server)) actions_.to_server(server, line);
  }
}

}  // namespace box::proxy
