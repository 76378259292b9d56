#include "proxy/router/routes.hpp"

#include "proxy/protocol/builders.hpp"
#include "proxy/router/routable.hpp"

namespace box::proxy {

void Routes::send(const Message& request, size_t server, std::string line) {
  if (request.id) {
    const std::string token = id_key(request.meta["progressToken"]);
    const bool owns_token = !token.empty() && progress_owners_.try_emplace(token, server).second;
    routes_[id_key(request.id)] = {server, std::string(request.id.raw()), owns_token ? token : "",
                                   generation_of(request)};
  }
  actions_.to_server(server, without_tasks(request, std::move(line)));
}

bool Routes::take_reply(size_t server, const Message& reply, bool own) {
  const auto route = routes_.find(id_key(reply.id));
  if (route == routes_.end() || route->second.server != server) return false;
  const auto edited =
      route->second.generation == Generation::modern && reply.result_type.equals("input_required")
          ? without_context_in_questions(reply)
          : uri_owners_.with_public_uris(server, reply);
  actions_.to_client(edited ? std::string_view(*edited) : reply.line, own);
  // The route goes last, so that the request still gets a reply if a step above throws.
  progress_owners_.erase(route->second.progress_key);
  routes_.erase(route);
  return true;
}

// The notification is written anew, so that the client reads the token that was checked.
void Routes::take_progress(size_t server, const Message& notification) {
  const auto owner = progress_owners_.find(id_key(notification.params["progressToken"]));
  if (owner == progress_owners_.end() || owner->second != server) return;
  json::Object params;
  for (const char* key : {"progressToken", "progress", "total", "message"})
    params.given(key, notification.params[key]);
  actions_.to_client(own_message({}, notification.method, params.str()), false);
}

void Routes::cancel(json::View id) {
  const auto route = routes_.extract(id_key(id));
  if (!route) return;
  progress_owners_.erase(route.mapped().progress_key);
  actions_.to_server(route.mapped().server, cancellation(id));
}

void Routes::fail_all(size_t server, const std::string& reason) {
  std::erase_if(routes_, [&](const auto& entry) {
    const Route& route = entry.second;
    if (route.server != server) return false;
    progress_owners_.erase(route.progress_key);
    actions_.to_client(error_reply(json::View(route.id), ErrorCode::unavailable, reason), true);
    return true;
  });
}

}  // namespace box::proxy
