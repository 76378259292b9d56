#pragma once

#include <map>
#include <unordered_map>

#include "proxy/router/offers.hpp"
#include "proxy/router/rejector.hpp"

namespace box::proxy {

// Makes several conversations one server. Each sees its own names, and the client's own ids and
// era. It does no I/O, and reads no clock. Each group of its private functions has a file.
class Router {
 public:
  class Actions {
   public:
    virtual ~Actions() = default;
    virtual void to_client(std::string_view line, bool own) = 0;
    // It must not call the router back before this returns.
    virtual void to_server(size_t server, std::string line) = 0;
    // So much waits for it to read that no more may be added.
    virtual bool is_full(size_t server) const = 0;
    // The client has changed its era, so the server must forget what it was asked so far.
    virtual void renew(size_t server) = 0;
    // Tells the user about this server. The text may hold its secrets.
    virtual void note(size_t server, std::string_view text) = 0;
  };

  struct Setup {
    Strings names;
    size_t max_message = 0;
    Milliseconds patience;  // For a server's list. Its opening gets half of this.
    audit::Sink& log;       // For what is refused before it reaches any server.
    // If true, a client's probe is accepted even where `initialize` would serve it better.
    bool always_modern = false;
  };

  Router(const Setup& setup, Actions& actions);

  void from_client(const Frame& frame, Instant time);
  // Takes a message that this server's conversation has passed on or, if `own`, has made itself.
  // `parsed` is the conversation's reading of the line, or null if it made or changed the line.
  void from_server(size_t server, std::string_view line, Instant time, bool own = false,
                   const Message* parsed = nullptr);
  // The server is gone for good. What its conversation left unanswered fails with the reason.
  void server_ended(size_t server, const std::string& reason, Instant time);
  void client_ended();
  // To be called at next_deadline().
  void expire(Instant time);

  Instant next_deadline() const;
  // Whether the client is owed a reply that should come.
  bool busy() const { return !routes_.empty() || !fan_outs_.empty(); }
  audit::Journal& journal() { return rejector_.journal(); }

 private:
  struct Server {
    std::string name;
    std::optional<std::string> ended;           // Why.
    std::string handshake;                      // Its result, once that has come.
    std::string failure;                        // Of its opening.
    std::map<std::string_view, Strings> lists;  // The last whole one of each kind, by method.
    std::unordered_map<std::string, std::string>
        questions;  // Our ids for its requests, by its own.
  };

  // A request of the client's that is with one server.
  struct Route {
    size_t server = 0;
    std::string id;
    std::string progress_key;
  };

  // A server's request that is with the client.
  struct Question {
    size_t server = 0;
    std::string id;
    std::string progress_token;
  };

  // A request of the client's that waits for openings or lists: to be answered with them, or to
  // find its server.
  struct FanOut {
    json::PaddedString request;
    std::string id_key;
    bool only_looks = false;
  };
  using FanOuts = std::map<uint64_t, FanOut>;

  // A request of ours for one server's opening or list, over all its pages.
  struct Fetch {
    size_t server = 0;
    std::string method;
    std::string meta;
    Instant since;
    Instant deadline;
    std::optional<uint64_t> fan_out;  // No value once that has stopped waiting.
    Strings items;
    size_t pages = 0;
    size_t bytes = 0;
  };

  struct Stream {
    std::string id;
    std::string filter;
  };

  // router_client.cpp
  void client_request(const Message& request, Instant time);
  bool admit(const Message& request, Instant time);
  void client_notification(const Message& notification);
  void client_cancels(json::View id);
  void answer_question(json::View id, const std::function<std::string(json::View)>& line_for);
  void route(const Message& request, Instant time, bool has_looked);
  void route_by_name(const Message& request, json::View name, const ListKind& kind, Instant time,
                     bool has_looked);
  void route_by_uri(const Message& request, json::View uri, Instant time, bool has_looked);
  void listen(const Message& request, Instant time, bool has_looked);
  void pass_on(const Message& request, size_t server, std::string line);
  std::optional<UriOwners::Resource> find_resource(const std::string& uri, bool has_looked);
  void to_all(const std::string& line, std::string_view capability = "");

  // router_lists.cpp
  void open_servers(const Message& request, std::optional<uint64_t> fan_out, Instant time);
  uint64_t begin_fan_out(const Message& request, bool only_looks);
  void gather_lists(const Message& request, const std::vector<const ListKind*>& kinds,
                    std::optional<size_t> only, Instant time);
  void start_fetch(Fetch fetch, std::string_view params);
  void take_page(Fetch fetch, json::View reply, Instant time);
  void finish_if_whole(uint64_t fan_out, Instant time);
  bool is_better_served_as_legacy(const Message& probe) const;
  std::string handshake_reply(const Message& request);
  std::string merged_list(const ListKind& kind);
  void announce_change(std::string_view list_method);

  // router_server.cpp
  void server_reply(size_t server, std::string_view line, json::View id, json::View result,
                    Instant time, bool own);
  void server_request(size_t server, std::string_view line, json::View id,
                      const std::string& method, json::View params);
  void server_notification(size_t server, const std::string& method, json::View params);
  void pass_change(size_t server, const std::string& method, json::View params);

  // router.cpp
  std::string new_id();
  bool offers(size_t server, std::string_view capability) const;
  void withdraw(size_t server, const std::string& key);

  Actions& actions_;
  size_t max_message_;
  Milliseconds patience_;
  bool may_turn_down_probe_;
  Rejector rejector_;
  MessageParser parser_{Side::client};
  std::vector<Server> servers_;
  UriOwners uri_owners_;
  std::optional<Generation> generation_;
  bool only_probed_ = true;     // Nothing but `server/discover` has come, which settles no era.
  bool client_opened_ = false;  // It may be sent notifications.
  bool client_ended_ = false;
  std::string id_prefix_;
  uint64_t ids_made_ = 0;
  std::unordered_map<std::string, Route> routes_;
  std::unordered_map<std::string, size_t> progress_owners_;
  std::unordered_map<std::string, Question> questions_;
  FanOuts fan_outs_;
  size_t gathered_bytes_ = 0;
  std::map<std::string, Fetch> fetches_;
  std::map<std::string, Stream> streams_;
};

}  // namespace box::proxy
