#include "proxy/router/subscriptions.hpp"

#include "base/json/string.hpp"
#include "proxy/protocol/builders.hpp"
#include "proxy/router/routable.hpp"

namespace box::proxy {

void Subscriptions::listen(const Message& request, const std::vector<Strings>& uris) {
  const json::View filter = filter_of(request.params);
  streams_.open(request.id, filter);
  actions_.to_client(acknowledgement(request.id, filter), true);
  const std::string meta = routable_meta(request);
  for (size_t server = 0; server < servers_.size(); ++server) {
    json::Object params;
    params.raw("_meta", meta).raw("notifications", filter_for_all_lists(uris[server]));
    if (servers_[server].offers())
      actions_.to_server(server, own_message(request.id, request.method, params.str()));
  }
}

void Subscriptions::cancel(json::View id) {
  if (streams_.close(id)) broadcast(servers_, actions_, cancellation(id));
}

void Subscriptions::take_change(size_t server, const Message& notification) {
  const json::View params = notification.params;
  const std::string uri = notification.method == kResourceUpdated
                              ? json::quote(uri_owners_.public_uri(server, params["uri"].text()))
                              : "";
  // A modern server sends a change once on each stream that wants it.
  if (stream_of(params) || handshake_.generation() == Generation::legacy)
    notify(notification.method, json::View(uri), stream_of(params));
}

void Subscriptions::notify(std::string_view method, json::View uri, json::View only_stream) {
  if (handshake_.generation() == Generation::legacy && handshake_.is_done())
    actions_.to_client(change_notice(method, {}, uri), false);
  for (const std::string& line : streams_.notices(method, uri, only_stream))
    actions_.to_client(line, false);
}

}  // namespace box::proxy
