#include <unistd.h>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/linux.hpp"
#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_request.hpp"
#include "sandbox/runtime/stop_signals.hpp"
#include "sandbox/stdio/exit_drain.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::sandbox {
namespace {

// One server on our own stdio.
class McpSession {
 public:
  McpSession(Loop& loop, Sandbox& sandbox)
      : loop_(loop),
        sandbox_(sandbox),
        client_(
            loop, Fd::duplicate(STDIN_FILENO), Fd::duplicate(STDOUT_FILENO),
            sandbox.plan().max_message,
            [this](const proxy::Frame& frame, Instant time) {
              session_.relay().from_client(frame, time);
            },
            [this] { session_.relay().end_turn(); }),
        session_(
            loop, sandbox, client_,
            {[this] { on_turn(); }, [this](const launcher::Ending& ending) { on_ended(ending); }}),
        open_calls_wait_(loop, [this] { session_.abandon(kFailureStatus, kOpenCallsOverdue); }),
        signals_(watch_stop_signals(
            loop, [this](int status, const std::string& why) { on_signal(status, why); })),
        stop_listener_(loop, sandbox.plan().spec.id, [this] { on_signal(0, kStopReason); }) {}

  int run() {
    ServerSession::start_all({&session_});
    try {
      loop_.run();
    } catch (const std::exception& error) {
      abort(problem_of(error));
    }
    sandbox_.stop(ending_);
    return ending_.status;
  }

 private:
  // Gives the client its answers, and a moment to read them.
  void abort(const std::string& problem) {
    ending_ = {kFailureStatus, problem};
    hurried_ = true;
    try {
      client_.stop_reading();
      session_.abort(problem);
      on_ended(ending_);
      loop_.run();
    } catch (const std::exception& error) {
      say(problem_of(error));
    }
  }

  void on_turn() {
    if (exit_drain_) exit_drain_->check(session_.relay().has_answered());
    if (session_.is_ending()) return;
    if (client_.stopped_reading() &&
        (session_.relay().conversation().busy() || session_.is_starting())) {
      session_.abandon(kFailureStatus, "the client left");
      return;
    }
    // A file's end is never reached while the server does not read, so there a stall counts as one.
    if (client_.input_ended() ? !open_calls_wait_.running() : input_is_file_)
      open_calls_wait_.start(kOpenCallsWait);
    if (client_.input_ended() || client_.stopped_reading()) session_.dismiss();
  }

  void on_signal(int status, const std::string& why) {
    hurried_ = true;
    if (exit_drain_) exit_drain_->hurry();
    session_.abandon(status, why);
  }

  void on_ended(const launcher::Ending& ending) {
    ending_ = ending;
    open_calls_wait_.stop();
    exit_drain_.emplace(loop_, client_, session_.relay().conversation().server_has_replied(),
                        [this] { loop_.stop(); });
    if (hurried_) exit_drain_->hurry();
    exit_drain_->check(session_.relay().has_answered());
  }

  Loop& loop_;
  Sandbox& sandbox_;
  bool input_is_file_ = is_plain_file(STDIN_FILENO);
  bool hurried_ = false;
  launcher::Ending ending_;
  proxy::Peer client_;
  ServerSession session_;
  Timer open_calls_wait_;
  std::vector<SignalWatch> signals_;
  StopListener stop_listener_;
  std::optional<ExitDrain> exit_drain_;
};

}  // namespace

int run_mcp_session(Loop& loop, Sandbox& sandbox) {
  widen_pipe(STDIN_FILENO);
  widen_pipe(STDOUT_FILENO);
  return McpSession(loop, sandbox).run();
}

}  // namespace box::sandbox
