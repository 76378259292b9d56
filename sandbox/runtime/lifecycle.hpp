#pragma once

#include <string>
#include <vector>

#include "proxy/conversation/handling.hpp"
#include "sandbox/plan/lifecycle_options.hpp"

namespace box::sandbox {

// Requests may take this long to finish once their client has left or their container must go.
inline constexpr Milliseconds kOpenCallsWait{30'000};
inline constexpr const char* kInputEnded = "the client's input ended";

// Decides when a sandbox has a container, and where its requests go meanwhile. It is pure: an event
// and the time go in, and a new state and a list of effects come out. ServerSession carries them
// out, and docs/architecture.md has the diagram.
class Lifecycle {
 public:
  enum class State {
    asleep,       // There is no container, and no need of one.
    backing_off,  // A request waits for the pause that follows a crash.
    starting,     // A container is being launched.
    retrying,     // The same, after the server exited on `server/discover`.
    replaying,    // The server is being told what the client has set up.
    serving,
    draining,   // The container is to be replaced once its open calls have ended.
    replacing,  // It is being terminated, and the next one follows at once.
    idling,     // The server was asked to exit, for lack of calls. A request will start another.
    closing,    // The client is done or the server has closed a pipe, so it is asked to exit.
    stopping,   // It is being terminated for good, and every request is refused.
    ended,
  };

  struct Event {
    enum class Kind {
      begin,
      traffic,  // The Traffic may have changed.
      timer,    // It is time for deadline().
      container_started,
      container_stalled,  // The engine has not started it in time. This has a reason.
      container_ended,    // This has a status and a reason.
      protection_lost,    // The container no longer hides or protects all that it should.
      renew,              // The server must forget what it was asked so far. This has a reason.
      stop,               // The sandbox must end now. This has a status and a reason.
      abort,              // The session has caught an exception, and ends the sandbox by itself.
    };

    Kind kind = Kind::traffic;
    std::string reason;
    int status = 0;
  };

  // What the conversation and the pipes look like when an event comes.
  struct Traffic {
    bool needs_server = false;       // A request has missed the reply cache.
    bool has_replayed = false;       // The server has been told what the client has set up.
    bool awaits_discovery = false;   // The server has been sent only `server/discover`.
    bool server_is_busy = false;     // The server owes a reply.
    bool server_has_closed = false;  // The server has closed its stdin or stdout.
    bool client_waits = false;       // The client is owed a reply, by the server or not.
    bool client_is_done = false;     // The client will send no more requests.
    Instant last_call;
  };

  struct Effect {
    enum class Kind {
      launch,
      replay,
      retry_without_discovery,
      close_input,         // Close the server's stdin, which asks it to exit.
      expect_exit,         // The container is about to end for this reason, which is no surprise.
      terminate,           // End the container. The status stands for one that had not started.
      fail_open_requests,  // Answer the requests that the server had with the reason.
      fail_held_requests,  // Answer the requests that wait for a server with the reason.
      refuse_all,          // Answer every request with the reason, from now on.
      record_restart,      // Write a `restart` record, with crashes() and back_off().
      tell_user,
      finish,  // Tell the owner that the sandbox has ended, with this status and reason.
    };

    Kind kind;
    std::string reason;
    int status = 0;
  };
  using Effects = std::vector<Effect>;

  explicit Lifecycle(const LifecycleOptions& options) : options_(options) {}

  // The caller carries out the effects in order, and then applies handling() and deadline().
  Effects on(const Event& event, const Traffic& traffic, Instant time);

  State state() const { return state_; }
  proxy::Handling handling() const;
  // Returns when the `timer` event is due, or Instant::max() if it is not wanted.
  Instant deadline() const { return deadline_; }
  // These return the number of crashes in a row, and the pause after the last one.
  size_t crashes() const { return crashes_; }
  Milliseconds back_off() const;

 private:
  Effects on_traffic(const Traffic& traffic, Instant time);
  Effects on_timer(const Traffic& traffic, Instant time);
  Effects on_started(Instant time);
  Effects on_stalled(const std::string& reason);
  Effects on_ended(const Event& ending, const Traffic& traffic, Instant time);
  Effects on_crash(const Event& ending, Instant time);
  Effects stop(int status, const std::string& why);
  Effects launch(State state, Instant time);
  Effects replace(const std::string& why, bool drains, Instant time);
  Effects end_drain();
  Effects lose_server(const std::string& reason);
  Effects finish(int status, const std::string& reason);
  void enter(State state, Instant deadline = Instant::max());
  bool is_up() const { return state_ == State::replaying || state_ == State::serving; }

  LifecycleOptions options_;
  State state_ = State::asleep;
  Instant deadline_ = Instant::max();
  Instant launched_;
  Instant next_launch_;
  size_t crashes_ = 0;
  bool reached_serving_ = false;  // The present server got as far as `serving`.
  bool client_was_done_ = false;  // Its SIGTERM came with nothing open, so that is no failure.
  std::string why_replaced_;
  Event last_ending_{.reason = kInputEnded};  // The sandbox ends with this if it ends asleep.
};

}  // namespace box::sandbox
