// What a router does with its servers' messages. Whatever in one names a request, a token or a
// stream is checked against its owner, and written anew so that it has one reading.

#include "base/json/edit.hpp"
#include "base/json/string.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/streams.hpp"
#include "proxy/router/router.hpp"

namespace box::proxy {
namespace {

// To the client we are one server, so "this server's" context would be every server's.
std::string without_context(json::View request) {
  const json::View params = request["params"];
  return params.is_object() ? with_only(request.raw(), params, "includeContext", "")
                            : std::string(request.raw());
}

std::string without_context_in_questions(std::string_view reply, json::View result) {
  json::Object questions;
  for (const auto& [key, request] : result["inputRequests"].items())
    questions.add(key.text(), json::View(without_context(request)));
  return with_only(reply, result, "inputRequests", result["inputRequests"] ? questions.str() : "");
}

}  // namespace

void Router::from_server(size_t server, std::string_view line, Instant time, bool own,
                         const Message* /*parsed*/) {
  json::View id;
  json::View method;
  json::View params;
  json::View result;
  for (const auto& [key, value] : json::View(trim(line)).items()) {
    if (key.equals("id")) {
      id = value;
    } else if (key.equals("result")) {
      result = value;
    } else if (key.equals("method")) {
      method = value;
    } else if (key.equals("params")) {
      params = value;
    }
  }
  if (!method) {
    if (is_request_id(id)) server_reply(server, line, id, result, time, own);
  } else if (id) {
    server_request(server, line, id, method.text(), params);
  } else {
    server_notification(server, method.text(), params);
  }
}

void Router::server_reply(size_t server, std::string_view line, json::View id, json::View result,
                          Instant time, bool own) {
  const auto route = routes_.find(id_key(id));
  if (route == routes_.end() || route->second.server != server) {
    const auto fetch = fetches_.find(id.text());
    if (fetch != fetches_.end() && fetch->second.server == server)
      take_page(std::move(fetches_.extract(fetch).mapped()), json::View(trim(line)), time);
    return;
  }

  const auto edited =
      generation_ == Generation::modern && result["resultType"].equals("input_required")
          ? without_context_in_questions(line, result)
          : with_public_uris(line, result, server, uri_owners_);
  actions_.to_client(edited ? std::string_view(*edited) : line, own);
  // The route goes last, so that the request still gets an answer if a step above throws.
  progress_owners_.erase(route->second.progress_key);
  routes_.erase(route);
}

void Router::server_request(size_t server, std::string_view line, json::View id,
                            const std::string& method, json::View params) {
  if (method == "ping") {
    actions_.to_server(server, result_reply(id, "{}"));
    return;
  }
  if (client_ended_ || generation_ == Generation::modern) {
    actions_.to_server(
        server, error_reply(id, ErrorCode::unavailable,
                            client_ended_ ? "the client has left"
                                          : "the client speaks 2026-07-28, and takes no requests"));
    return;
  }
  const std::string ours = new_id();
  const json::View token = params["_meta"]["progressToken"];
  questions_[ours] = {server, std::string(id.raw()),
                      std::string(is_request_id(token) ? token.raw() : "")};
  servers_[server].questions[id_key(id)] = ours;
  std::string request = without_context(json::View(trim(line)));
  if (const json::View meta = json::View(request)["params"]["_meta"]; meta.is_object()) {
    const std::string own_meta =
        with_only(meta.raw(), meta, "progressToken", token ? json::quote(ours) : "");
    request = with_only(request, json::View(request)["params"], "_meta", own_meta);
  }
  actions_.to_client(json::with_value(request, json::View(request)["id"], json::quote(ours)),
                     false);
}

void Router::server_notification(size_t server, const std::string& method, json::View params) {
  json::Object passed;
  if (method == "notifications/cancelled") {
    if (is_request_id(params["requestId"])) withdraw(server, id_key(params["requestId"]));
    return;
  }
  if (is_change(method)) {
    pass_change(server, method, params);
    return;
  }
  if (method == "notifications/progress") {
    const json::View token = params["progressToken"];
    const auto owner = progress_owners_.find(is_request_id(token) ? id_key(token) : "");
    if (owner == progress_owners_.end() || owner->second != server) return;
    for (const char* key : {"progressToken", "progress", "total", "message"})
      passed.given(key, params[key]);
  } else if (method == "notifications/message" && client_opened_) {
    const std::string logger = params["logger"].text();
    passed.text("logger", servers_[server].name + (logger.empty() ? "" : "/" + logger));
    passed.given("level", params["level"]).given("data", params["data"]);
  } else {
    return;
  }
  actions_.to_client(own_message({}, method, passed.str()), false);
}

void Router::pass_change(size_t server, const std::string& method, json::View params) {
  const std::string uri = method == kResourceUpdated
                              ? json::quote(uri_owners_.public_uri(server, params["uri"].text()))
                              : "";
  if (generation_ == Generation::legacy) {
    if (client_opened_) actions_.to_client(change_notice(method, {}, json::View(uri)), false);
    return;
  }
  const json::View id = stream_of(params);
  const auto stream = streams_.find(is_request_id(id) ? id_key(id) : "");
  if (stream != streams_.end() &&
      filter_admits(json::View(stream->second.filter), method, json::View(uri)))
    actions_.to_client(change_notice(method, json::View(stream->second.id), json::View(uri)),
                       false);
}

}  // namespace box::proxy
