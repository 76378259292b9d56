#pragma once

#include <vector>

#include "proxy/protocol/streams.hpp"
#include "proxy/router/client_handshake.hpp"
#include "proxy/router/names.hpp"

namespace box::proxy {

// Tells a router's client that a list or a resource has changed. Each stream of a modern client is
// also opened with every server, under the same id.
class Subscriptions {
 public:
  Subscriptions(RouterActions& actions, const ServerTable& servers,
                const ClientHandshake& handshake, const UriOwners& uri_owners)
      : actions_(actions), servers_(servers), handshake_(handshake), uri_owners_(uri_owners) {}

  // `uris` holds, for each server, the resources of its own that are wanted, as JSON strings.
  void listen(const Message& request, const std::vector<Strings>& uris);
  void cancel(json::View id);
  // Passes on a server's notification of a change.
  void take_change(size_t server, const Message& notification);
  // Announces a change in the list of this method, which the router itself has noticed.
  void announce(std::string_view list_method) { notify(change_method(list_method), {}, {}); }

  const ListenStreams& streams() const { return streams_; }

 private:
  void notify(std::string_view method, json::View uri, json::View only_stream);

  RouterActions& actions_;
  const ServerTable& servers_;
  const ClientHandshake& handshake_;
  const UriOwners& uri_owners_;
  ListenStreams streams_;
};

}  // namespace box::proxy
