#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/text/time.hpp"
#include "proxy/protocol/pager.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/router/merged_lists.hpp"
#include "proxy/router/subscriptions.hpp"

namespace box::proxy {

// Asks the servers for their handshakes or lists, and holds the client's request until each has
// replied or is late. A late list is still taken, and the client is then told that it has changed.
class FanOuts {
 public:
  struct Limits {
    size_t max_message = 0;
    Milliseconds patience;  // A list may take this long, and a handshake half as long.
  };

  FanOuts(const Limits& limits, RouterActions& actions, ServerTable& servers, MergedLists& lists,
          Subscriptions& subscriptions)
      : limits_(limits),
        actions_(actions),
        servers_(servers),
        lists_(lists),
        subscriptions_(subscriptions) {}

  // Asks as the client of this request would. The request is held only if `client_waits`.
  void ask_for_handshakes(const Message& request, bool client_waits, Instant time);
  // Asks every server, or `only` one. Returns false if too many requests are held already.
  bool ask_for_lists(const Message& request, std::span<const ListKind> kinds,
                     std::optional<size_t> only, Instant time);
  // Ignores a reply to anything that this server was not asked.
  void take_reply(size_t server, const Message& reply);
  // Stops waiting for the servers that are late. The owner calls this at next_deadline().
  void expire(Instant time);
  // Forgets what the server was asked.
  void forget(size_t server);
  void cancel(json::View id);
  // Removes and returns a held request that waits for no server any more, if there is one.
  std::optional<json::PaddedString> take_ready();

  Instant next_deadline() const;
  bool contains(json::View id) const;
  bool empty() const { return held_.empty(); }

 private:
  struct Held {
    json::PaddedString request;
    std::string id_key;
  };

  // A request of ours for one server's handshake or list, over all its pages.
  struct Fetch {
    size_t server = 0;
    std::string method;
    Instant since;
    Instant deadline;
    std::optional<uint64_t> held;  // This is a key of `held_`, until the deadline has passed.
    Pager pager;
    Strings items;
    size_t bytes = 0;
  };

  uint64_t hold(const Message& request);
  void send(Fetch fetch, std::string_view params);
  void take_page(Fetch fetch, const ListKind& kind, json::View result);

  Limits limits_;
  RouterActions& actions_;
  ServerTable& servers_;
  MergedLists& lists_;
  Subscriptions& subscriptions_;
  uint64_t last_key_ = 0;
  std::map<uint64_t, Held> held_;
  std::map<std::string, Fetch> fetches_;  // The keys are our ids.
};

}  // namespace box::proxy
