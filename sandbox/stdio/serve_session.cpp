#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/linux.hpp"
#include "proxy/router/router.hpp"
#include "sandbox/runtime/stop_signals.hpp"
#include "sandbox/stdio/exit_drain.hpp"
#include "sandbox/stdio/router_log.hpp"
#include "sandbox/stdio/served_server.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::sandbox {
namespace {

size_t largest_message(const std::vector<Plan>& plans) {
  size_t largest = 0;
  for (const Plan& plan : plans) largest = std::max(largest, plan.max_message);
  return largest;
}

// Several servers on our own stdio. It carries out a router's actions.
class ServeSession : private proxy::Router::Actions {
 public:
  ServeSession(Loop& loop, const Strings& names, std::vector<Plan> plans,
               const ServeOptions& options)
      : loop_(loop),
        client_(
            loop, Fd::duplicate(STDIN_FILENO), Fd::duplicate(STDOUT_FILENO), largest_message(plans),
            [this](const proxy::Frame& frame, Instant time) { router_.from_client(frame, time); },
            [this] { on_turn(); }),
        log_(loop, plans[0].project_file, [this] { on_signal(0, kStopReason); }),
        router_({names, largest_message(plans), options.patience, log_, options.always_modern},
                *this),
        servers_(plans.size()),
        deadline_(loop,
                  [this] {
                    timed_for_ = Instant::max();
                    router_.expire(now());
                    on_turn();
                  }),
        open_calls_wait_(loop, [this] { abandon(kFailureStatus, kOpenCallsOverdue); }),
        signals_(watch_stop_signals(
            loop, [this](int status, const std::string& why) { on_signal(status, why); })) {
    Strings secrets;
    for (const Plan& plan : plans) {
      for (const config::Secret& secret : plan.secrets) secrets.push_back(secret.name());
    }
    for (size_t at = 0; at < plans.size(); ++at) {
      add(at, std::move(plans[at]));
      // What one server's result shows as a mask, the model may try to write with another.
      if (servers_[at]) servers_[at]->sandbox().refuse_masks_of(secrets);
    }
  }

  int run() {
    std::vector<ServerSession*> sessions;
    for_each([&](ServerSession& session) { sessions.push_back(&session); });
    ServerSession::start_all(sessions);
    try {
      on_turn();
      loop_.run();
    } catch (const std::exception& error) {
      abort(problem_of(error));
    }
    const launcher::Ending ending = ending_.value_or(last_ending_);
    if (log_.exists()) router_.journal().stop(ending.status, ending.reason, 0);
    return ending.status;
  }

 private:
  // After an exception in the work that the servers share, each of them ends with its answers.
  void abort(const std::string& problem) {
    ending_ = {kFailureStatus, problem};
    hurried_ = true;
    client_.stop_reading();
    for (const auto& server : servers_) {
      if (server) server->abort(problem);
    }
    on_turn();
    loop_.run();
  }

  void add(size_t at, Plan plan) {
    const std::string label = plan.spec.label;
    try {
      servers_[at] = std::make_unique<ServedServer>(
          loop_, std::move(plan),
          ServedServer::Wiring{client_,
                               [this, at](std::string_view line, bool own) {
                                 router_.from_server(at, line, now(), own);
                               },
                               [this] { on_turn(); },
                               [this, at](const launcher::Ending& ending) {
                                 servers_[at].reset();
                                 on_server_ended(at, ending);
                                 on_turn();
                               }});
    } catch (const Error& error) {
      say(label + error.what());
      on_server_ended(at, {error.status(), error.what()});
    }
  }

  void for_each(const std::function<void(ServerSession&)>& action) {
    for (const auto& server : servers_) {
      if (server) server->visit(action);
    }
  }

  void to_client(std::string_view line, bool own) override {
    has_answered_ = true;
    client_.send(line, own);
  }
  void to_server(size_t server, std::string line) override {
    if (servers_[server]) servers_[server]->enqueue(std::move(line));
  }
  bool is_full(size_t server) const override {
    return servers_[server] && servers_[server]->is_full();
  }
  void renew(size_t server) override {
    if (servers_[server]) servers_[server]->renew();
  }
  void note(size_t server, std::string_view text) override {
    if (servers_[server]) servers_[server]->sandbox().say(text);
  }

  // A session's turn ends here, and a delivery to one is another turn of its own.
  void on_turn() {
    if (std::exchange(in_turn_, true)) return;
    try {
      finish_turn();
    } catch (...) {
      in_turn_ = false;
      throw;
    }
    in_turn_ = false;
  }

  void finish_turn() {
    if (client_.input_ended()) router_.client_ended();
    do {
      while (deliver()) {
      }
    } while (leave_if_done());
    client_.end_turn(false);
    if (std::exchange(was_congested_, client_.congested()) != client_.congested()) {
      for_each([](ServerSession& session) { session.relay().end_turn(); });
      client_.end_turn(false);
    }
    if (const Instant next = router_.next_deadline(); next < timed_for_) {
      timed_for_ = next;
      deadline_.start(time_until(next));
    }
    if (!exit_drain_ &&
        std::count(servers_.begin(), servers_.end(), nullptr) == std::ssize(servers_)) {
      exit_drain_.emplace(loop_, client_, has_answered_, [this] { loop_.stop(); });
      if (hurried_) exit_drain_->hurry();
    }
    if (exit_drain_) exit_drain_->check(has_answered_);
  }

  bool deliver() {
    bool any = false;
    for (const auto& server : servers_) any = (server && server->deliver()) || any;
    return any;
  }

  // Returns true if this call started the shutdown.
  bool leave_if_done() {
    if (ending_ || exit_drain_ || !(client_.input_ended() || client_.stopped_reading()))
      return false;
    if (!open_calls_wait_.running()) open_calls_wait_.start(kOpenCallsWait);
    if (router_.busy() && !client_.stopped_reading()) return false;
    if (router_.busy()) {
      abandon(kFailureStatus, "the client left");
      return true;
    }
    ending_ = {0, kInputEnded};
    // What a session still waits for, the client no longer does.
    for_each([&](ServerSession& session) {
      session.is_starting() || session.relay().conversation().busy()
          ? session.abandon(0, ending_->reason)
          : session.dismiss();
    });
    return true;
  }

  void abandon(int status, const std::string& why) {
    if (!ending_) ending_ = {status, why};
    for_each([&](ServerSession& session) { session.abandon(status, why); });
  }

  void on_signal(int status, const std::string& why) {
    hurried_ = true;
    if (exit_drain_) exit_drain_->hurry();
    abandon(status, why);
  }

  void on_server_ended(size_t at, const launcher::Ending& ending) {
    if (last_ending_.status == 0) last_ending_ = ending;
    if (ending_) router_.client_ended();
    router_.server_ended(at, ending.reason, now());
  }

  Loop& loop_;
  proxy::Peer client_;
  RouterLog log_;
  proxy::Router router_;
  std::vector<std::unique_ptr<ServedServer>> servers_;  // Null once ended.
  bool in_turn_ = false;
  bool was_congested_ = false;
  bool has_answered_ = false;
  bool hurried_ = false;
  std::optional<launcher::Ending> ending_;  // Once we have begun to leave.
  launcher::Ending last_ending_;            // Stands in for that if every server ends by itself.
  Instant timed_for_ = Instant::max();
  Timer deadline_;
  Timer open_calls_wait_;
  std::vector<SignalWatch> signals_;
  std::optional<ExitDrain> exit_drain_;
};

}  // namespace

int run_serve_session(Loop& loop, const Strings& names, std::vector<Plan> plans,
                      const ServeOptions& options) {
  widen_pipe(STDIN_FILENO);
  widen_pipe(STDOUT_FILENO);
  return ServeSession(loop, names, std::move(plans), options).run();
}

}  // namespace box::sandbox
