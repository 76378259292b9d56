#pragma once

#include <memory>
#include <vector>

#include "base/loop/alarm.hpp"
#include "proxy/router/router.hpp"
#include "sandbox/runtime/router_log.hpp"
#include "sandbox/runtime/served_server.hpp"

namespace box::sandbox {

// Holds the options that only `serve` has.
struct ServeOptions {
  Milliseconds patience{};  // A list waits this long for a slow server.
  bool always_modern = false;
};

// Runs several sandboxes as one MCP server, for `serve`. It owns the Router and a ServedServer for
// each sandbox, and carries messages between them. It ends when the last of them has.
class ServerGroup final : public Service, private proxy::Router::Actions {
 public:
  struct Setup {
    Strings names;  // The client sees these, one for each plan.
    ServeOptions options;
    launcher::BackendFactory backends;
    Callback on_stop_request;  // `mcp-box stop` has named the router's own log.
  };

  // Begins each server. One whose sandbox can't be made is reported, and the others go on.
  ServerGroup(Loop& loop, proxy::ClientPort& client, Events events, const Setup& setup,
              std::vector<Plan> plans);
  // Returns the size of the largest message that any of the servers takes.
  static size_t max_message(const std::vector<Plan>& plans);

  void take_turn(const proxy::NextFrame& next, Instant time) override;
  void dismiss() override;
  void stop(int status, const std::string& why) override;
  void abort(const std::string& problem) override;
  // Writes the `stop` record of the router's own log, if there is one.
  void close_log(const launcher::Ending& ending);

  bool is_busy() const override { return router_.busy(); }
  bool has_passed_reply() const override { return has_replied_; }
  bool has_sent_own_reply() const override { return has_replied_; }

 private:
  void to_client(std::string_view line, bool own) override;
  void to_server(size_t server, std::string line) override;
  bool is_full(size_t server) const override;
  void renew(size_t server) override;
  void note(size_t server, std::string_view text) override;

  void add(size_t server, Plan plan, const launcher::BackendFactory& backends);
  void for_each(const std::function<void(ServerSession&)>& action);
  void on_server_ended(size_t server, const launcher::Ending& ending);
  void post_end_of_turn() {
    loop_.post_once(end_of_turn_, [this] { end_turn(); });
  }
  void end_turn();

  Loop& loop_;
  proxy::ClientPort& client_;
  Events events_;
  RouterLog log_;
  proxy::Router router_;
  std::vector<std::unique_ptr<ServedServer>> servers_;  // Each is null once it has ended.
  size_t ended_count_ = 0;
  Alarm deadline_;
  Lifetime lifetime_;
  Lifetime end_of_turn_;
  bool was_congested_ = false;
  bool has_replied_ = false;
  std::optional<launcher::Ending> ending_;  // It has a value once the group has begun to end.
  launcher::Ending first_failure_;  // This stands in for that if every server ends by itself.
};

}  // namespace box::sandbox
