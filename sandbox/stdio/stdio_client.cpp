#include "sandbox/stdio/stdio_client.hpp"

#include <unistd.h>

#include <utility>
#include "base/error.hpp"
#include "base/os/console.hpp"
#include "base/os/system.hpp"
#include "sandbox/runtime/lifecycle.hpp"
#include "sandbox/runtime/stop_signals.hpp"

namespace box::sandbox {

StdioClient::StdioClient(Loop& loop, size_t max_message)
    : loop_(loop),
      input_is_file_(is_plain_file(STDIN_FILENO)),
      peer_(
          loop, Fd::duplicate(STDIN_FILENO), Fd::duplicate(STDOUT_FILENO), max_message,
          [this](const proxy::NextFrame& next, Instant time) { service_->take_turn(next, time); }),
      open_calls_wait_(
          loop,
          [this] { service_->stop(kFailureStatus, "the client's input ended, and 30 s passed"); }),
      signals_(watch_stop_signals(
          loop, [this](int status, const std::string& why) { interrupt(status, why); })) {
  widen_pipe(STDIN_FILENO);
  widen_pipe(STDOUT_FILENO);
}

Service::Events StdioClient::events() {
  return {[this] { on_change(); }, [this](const launcher::Ending& ending) { on_ended(ending); }};
}

launcher::Ending StdioClient::run(Service& service) {
  service_ = &service;
  try {
    loop_.run();
  } catch (const std::exception& error) {
    const std::string problem = problem_of(error);
    abort(problem);
    return {kFailureStatus, problem};
  }
  return ending_;
}

void StdioClient::interrupt(int status, const std::string& why) {
  is_interrupted_ = true;
  if (exit_drain_) exit_drain_->hurry();
  service_->stop(status, why);
}

// This still gives the client its answers, and a moment to read them.
void StdioClient::abort(const std::string& problem) {
  is_interrupted_ = true;
  try {
    peer_.stop_reading();
    if (exit_drain_) exit_drain_->hurry();
    service_->abort(problem);
    loop_.run();
  } catch (const std::exception& error) {
    say(problem_of(error));
  }
}

void StdioClient::on_change() {
  if (exit_drain_) return exit_drain_->check(service_->has_sent_own_reply());
  // A stop is itself a change, so repeating it would keep the loop from ever going on.
  if (peer_.stopped_reading() && service_->is_busy() && !std::exchange(has_left_, true))
    return service_->stop(kFailureStatus, "the client left");
  // A file's end is never reached while the server does not read, so there a stall counts as one.
  if (peer_.input_ended() ? !open_calls_wait_.running() : input_is_file_)
    open_calls_wait_.start(kOpenCallsWait);
  if (peer_.input_ended() || peer_.stopped_reading()) service_->dismiss();
}

void StdioClient::on_ended(const launcher::Ending& ending) {
  ending_ = ending;
  open_calls_wait_.stop();
  exit_drain_.emplace(loop_, peer_, service_->has_passed_reply(), [this] { loop_.stop(); });
  if (is_interrupted_) exit_drain_->hurry();
  on_change();
}

}  // namespace box::sandbox
