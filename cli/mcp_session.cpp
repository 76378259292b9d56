#include <unistd.h>

#include "base/error.hpp"
#include "base/linux.hpp"
#include "cli/farewell.hpp"
#include "cli/session.hpp"
#include "cli/stop_request.hpp"
#include "cli/stop_signals.hpp"
#include "proxy/relay.hpp"

namespace box::cli {
namespace {

constexpr Milliseconds kOpenCallsWait{30'000};
// For a server to leave by itself, before SIGTERM.
constexpr Milliseconds kExitWait{1500};
constexpr const char* kReplaced =
    "the container was replaced, as a hidden or protected file had changed";

class McpSession {
 public:
  McpSession(Loop& loop, Sandbox& sandbox)
      : loop_(loop),
        sandbox_(sandbox),
        relay_(
            loop, Fd::duplicate(STDIN_FILENO), Fd::duplicate(STDOUT_FILENO),
            {sandbox.plan().policy, sandbox.plan().max_message, sandbox.masker(), sandbox.journal(),
             &sandbox.pins()},
            [this] { on_turn(); }, [this] { sandbox_.check_workspace(); }),
        open_calls_wait_(
            loop, [this] { abandon(kFailureStatus, "the client's input ended, and 30 s passed"); }),
        exit_wait_(loop, [this] { on_exit_overdue(); }),
        drain_wait_(loop, [this] { replace(); }),
        relaunch_(loop, [this] { launch(); }),
        signals_(watch_stop_signals(
            loop, [this](int status, const std::string& why) { on_signal(status, why); })),
        stop_listener_(loop, sandbox.plan().spec.id, [this] { on_signal(0, kStopReason); }) {}

  int run() {
    launch();
    loop_.run();
    sandbox_.stop(ending_);
    return ending_.status;
  }

 private:
  enum class Phase { starting, serving, draining, replacing, closing, ending };

  void launch() {
    phase_ = Phase::starting;
    sandbox_.launch({
        .on_started =
            [this](Fd input, Fd output) {
              phase_ = Phase::serving;
              relay_.server_started(std::move(input), std::move(output));
            },
        .on_unfit = [this] { on_unfit(); },
        .on_ended = [this](const launcher::Ending& ending) { on_ended(ending); },
        .open_calls = [this] { return relay_.conversation().open_calls(); },
    });
  }

  void on_turn() {
    if (farewell_) farewell_->check();
    if (phase_ == Phase::ending) return;
    const proxy::Peer& client = relay_.client();
    const bool busy = relay_.conversation().busy();
    if (client.stopped_reading() && (busy || phase_ == Phase::starting)) {
      abandon(kFailureStatus, "the client left");
      return;
    }
    // A file's end is never reached while the server does not read, so there a stall counts as one.
    if (client.input_ended() ? !open_calls_wait_.running() : input_is_file_)
      open_calls_wait_.start(kOpenCallsWait);
    if (phase_ == Phase::draining && !relay_.conversation().server_is_busy()) replace();
    const bool client_is_done = (client.input_ended() || client.stopped_reading()) && !busy;
    if (phase_ == Phase::serving && (client_is_done || relay_.server_is_leaving())) {
      phase_ = Phase::closing;
      relay_.close_server_input();
      exit_wait_.start(kExitWait);
    }
  }

  void on_unfit() {
    if (phase_ != Phase::serving) return;
    phase_ = Phase::draining;
    relay_.hold_requests();
    drain_wait_.start(relay_.conversation().server_is_busy() ? kOpenCallsWait : Milliseconds(0));
  }

  void replace() {
    phase_ = Phase::replacing;
    drain_wait_.stop();
    sandbox_.terminate(kFailureStatus, kReplaced);
  }

  void on_exit_overdue() {
    // Open calls still get the server's own last words, when it has ended.
    dismissed_ = !relay_.conversation().busy() && !relay_.server_is_leaving();
    sandbox_.terminate(kFailureStatus, dismissed_ ? "the client's input ended"
                                                  : "the server closed its stdin or stdout");
  }

  void on_signal(int status, const std::string& why) {
    hurried_ = true;
    if (farewell_) farewell_->hurry();
    if (phase_ != Phase::ending) abandon(status, why);
  }

  void abandon(int status, const std::string& why) {
    if (relaunch_.running()) {
      phase_ = Phase::ending;
      on_ended({status, why});
      return;
    }
    stop_waiting();
    relay_.give_up(sandbox_.with_progress(why));
    sandbox_.terminate(status, why);
  }

  void on_ended(const launcher::Ending& ending) {
    if (phase_ == Phase::replacing) {
      relaunch_.start(Milliseconds(0));  // The old container is still calling us.
      relay_.server_replaced(kReplaced);
      return;
    }
    stop_waiting();
    ending_ = ending;
    if (dismissed_ && ending.status > kSignalStatusBase) ending_.status = 0;
    relay_.server_ended(ending.reason);
    farewell_.emplace(loop_, relay_, [this] { loop_.stop(); });
    if (hurried_) farewell_->hurry();
    farewell_->check();
  }

  void stop_waiting() {
    phase_ = Phase::ending;
    for (Timer* timer : {&open_calls_wait_, &exit_wait_, &drain_wait_, &relaunch_}) timer->stop();
  }

  Loop& loop_;
  Sandbox& sandbox_;
  Phase phase_ = Phase::starting;
  bool input_is_file_ = is_plain_file(STDIN_FILENO);
  bool hurried_ = false;
  bool dismissed_ = false;  // All was done, so our signal to the server is no failure.
  launcher::Ending ending_;
  proxy::Relay relay_;
  Timer open_calls_wait_;
  Timer exit_wait_;
  Timer drain_wait_;
  Timer relaunch_;
  std::vector<SignalWatch> signals_;
  StopListener stop_listener_;
  std::optional<Farewell> farewell_;
};

}  // namespace

int run_mcp_session(Loop& loop, Sandbox& sandbox) {
  widen_pipe(STDIN_FILENO);
  widen_pipe(STDOUT_FILENO);
  return McpSession(loop, sandbox).run();
}

}  // namespace box::cli
