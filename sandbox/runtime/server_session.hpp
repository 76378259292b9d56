#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "proxy/transport/relay.hpp"
#include "sandbox/runtime/launch.hpp"
#include "sandbox/runtime/lifecycle.hpp"
#include "sandbox/runtime/reply_file.hpp"
#include "sandbox/runtime/service.hpp"

namespace box::sandbox {

// Runs one sandbox as an MCP server. It makes no decisions of its own: it turns what happens to its
// Relay and its Launch into events for the Lifecycle, and carries out the effects.
class ServerSession final : public Service {
 public:
  // `translates_generations` lets the server be of another protocol generation than the client.
  ServerSession(Loop& loop, Sandbox& sandbox, proxy::ClientPort& client, Events events,
                bool translates_generations = false);

  // Starts the sessions that are not lazy. Before that, it blocks while each engine says whether
  // the lazy ones' images are still those that filled their reply caches.
  static void begin_all(const std::vector<ServerSession*>& sessions);

  void take_turn(const proxy::NextFrame& next, Instant time) override;
  void dismiss() override;
  void stop(int status, const std::string& why) override {
    handle({Event::Kind::stop, why, status});
  }
  void abort(const std::string& problem) override;
  // Fails what the server has been asked so far, and replaces a container that has heard any of it.
  void renew(const std::string& why) { handle({Event::Kind::renew, why}); }

  bool is_busy() const override;
  bool has_passed_reply() const override { return relay_.conversation().server_has_replied(); }
  bool has_sent_own_reply() const override { return relay_.has_sent_own_reply(); }
  size_t backlog() const { return relay_.backlog(); }

 private:
  using Event = Lifecycle::Event;

  Lifecycle::Traffic traffic() const;
  void handle(const Event& event) { handle(event, traffic()); }
  void handle(const Event& event, const Lifecycle::Traffic& traffic);
  void carry_out(const Lifecycle::Effect& effect);
  void launch();
  void check_workspace();
  void on_consent_change();
  void on_snapshot();
  void on_timer();
  void on_turn();
  void on_container_started(Fd input, Fd output);
  void on_container_ended(const launcher::Ending& ending);

  Loop& loop_;
  Sandbox& sandbox_;
  Events events_;
  Lifetime lifetime_;
  std::unique_ptr<ReplyFile> replies_;  // Only a sandbox that is lazy or idles has this.
  proxy::Relay relay_;
  Lifecycle lifecycle_;
  Timer timer_;
  std::optional<Launch> launch_;  // It has a value while a container runs, or is on its way.
  bool is_dismissed_ = false;
};

}  // namespace box::sandbox
