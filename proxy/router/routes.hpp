#pragma once

#include <string>
#include <unordered_map>

#include "proxy/protocol/generation.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/router/names.hpp"
#include "proxy/router/server_table.hpp"

namespace box::proxy {

// Knows which server has each of the client's open requests. Only that server can reply to the
// request, or report progress on it.
class Routes {
 public:
  Routes(RouterActions& actions, const UriOwners& uri_owners)
      : actions_(actions), uri_owners_(uri_owners) {}

  // Sends the server `line`, which is the request with the server's own name or URI in it.
  void send(const Message& request, size_t server, std::string line);
  // Passes the reply to the client. Returns false if the server has no such request.
  bool take_reply(size_t server, const Message& reply, bool own);
  void take_progress(size_t server, const Message& notification);
  void cancel(json::View id);
  // Fails each request that the server has.
  void fail_all(size_t server, const std::string& reason);

  bool contains(json::View id) const { return routes_.contains(id_key(id)); }
  bool empty() const { return routes_.empty(); }

 private:
  struct Route {
    size_t server = 0;
    std::string id;
    std::string progress_key;
    Generation generation = Generation::legacy;
  };

  RouterActions& actions_;
  const UriOwners& uri_owners_;
  // The keys are the id_key() of a request's id, and of its progress token.
  std::unordered_map<std::string, Route> routes_;
  std::unordered_map<std::string, size_t> progress_owners_;
};

}  // namespace box::proxy
