#pragma once

#include <optional>
#include <vector>

#include "proxy/transport/relay.hpp"
#include "sandbox/runtime/answer_file.hpp"
#include "sandbox/runtime/sandbox.hpp"

namespace box::sandbox {

inline constexpr const char* kInputEnded = "the client's input ended";

// One sandbox as an MCP server: it has a container when one is needed, and a relay to it.
class ServerSession {
 public:
  struct Wiring {
    // After anything has happened.
    Callback on_turn;
    // Once, from the loop, when every request has been answered. It must not destroy the session.
    std::function<void(const launcher::Ending&)> on_ended;
    bool translates_generations = false;
  };

  ServerSession(Loop& loop, Sandbox& sandbox, proxy::ClientPort& client, Wiring wiring);

  // Blocks while the engines say whether the lazy ones' images have changed.
  static void start_all(const std::vector<ServerSession*>& sessions);

  // No more requests will come. Once the open ones are answered, the server is asked to leave.
  void dismiss();
  // Answers the open requests at once, and ends the server.
  void abandon(int status, const std::string& why);
  // The same after an exception in its own work. It has ended when this returns, with no call to
  // `on_ended`, and the guardian removes its container.
  void abort(const std::string& problem);
  // Fails what the server has been asked so far, and replaces a container that has heard any of it.
  void renew(const std::string& why);

  proxy::Relay& relay() { return relay_; }
  const proxy::Relay& relay() const { return relay_; }
  bool is_starting() const { return phase_ == Phase::waking || phase_ == Phase::starting; }
  bool is_ending() const { return phase_ == Phase::ending; }

 private:
  enum class Phase {
    asleep,  // No container, and no need of one.
    waking,  // No container yet.
    starting,
    serving,
    draining,  // The container is to be replaced, once its calls have ended.
    retiring,  // It was told to go, and another may follow.
    closing,   // It was told to go for good, or is going by itself.
    ending,
  };

  void launch();
  void on_turn();
  void advance();
  void replace(const std::string& why, Milliseconds patience);
  void retire();
  void check_idle();
  void on_stalled(const std::string& reason);
  void on_exit_overdue();
  void on_container_ended(const launcher::Ending& ending);
  bool rest_after_crash(const launcher::Ending& ending);
  void end_without_container(const launcher::Ending& ending);
  void finish(const launcher::Ending& ending);
  void stop_waiting();

  Sandbox& sandbox_;
  const LifecycleOptions& lifecycle_;
  Wiring wiring_;
  std::unique_ptr<AnswerFile> answers_;  // Null if it is never without a container.
  proxy::Relay relay_;
  Phase phase_ = Phase::waking;
  bool client_is_done_ = false;
  bool all_was_done_ = false;  // So our signal to the server is no failure.
  std::string why_replaced_;   // Empty if it retires for being idle.
  size_t crashes_ = 0;
  Instant launched_;
  Instant next_launch_;
  launcher::Ending last_ending_{0, kInputEnded};
  Timer exit_wait_;
  Timer drain_wait_;
  Timer idle_wait_;
  Timer launch_wait_;
  Timer end_wait_;
};

// How long open calls may take, once their client has left or their container must go.
inline constexpr Milliseconds kOpenCallsWait{30'000};
inline constexpr const char* kOpenCallsOverdue = "the client's input ended, and 30 s passed";

}  // namespace box::sandbox
