#include "sandbox/runtime/lifecycle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/loop/child.hpp"
#include "base/text/units.hpp"

namespace box::sandbox {
namespace {

using Do = Lifecycle::Effect::Kind;

// A server has this long to exit by itself, before SIGTERM.
constexpr Milliseconds kExitWait{1500};
constexpr size_t kMaxRestarts = 5;
constexpr Milliseconds kFirstBackOff{250};
// A container that lasts this long starts the count of crashes anew.
constexpr std::chrono::minutes kHealthyLife{1};

Lifecycle::Effects operator+(Lifecycle::Effects first, const Lifecycle::Effects& then) {
  first.insert(first.end(), then.begin(), then.end());
  return first;
}

}  // namespace

Lifecycle::Effects Lifecycle::on(const Event& event, const Traffic& traffic, Instant time) {
  if (state_ == State::ended) return {};
  switch (event.kind) {
    case Event::Kind::begin:
      return state_ == State::asleep && !options_.lazy ? launch(State::starting, time) : Effects{};
    case Event::Kind::traffic:
      return on_traffic(traffic, time);
    case Event::Kind::timer:
      return on_timer(traffic, time);
    case Event::Kind::container_started:
      return on_started(time);
    case Event::Kind::container_stalled:
      return on_stalled(event.reason);
    case Event::Kind::container_ended:
      return on_ended(event, traffic, time);
    case Event::Kind::protection_lost:
      return replace("a hidden or protected file had changed", traffic.server_is_busy, time);
    case Event::Kind::renew:
      if (state_ == State::stopping) return {};
      return Effects{{Do::fail_held_requests, event.reason}} + replace(event.reason, false, time);
    case Event::Kind::stop:
      return stop(event.status, event.reason);
    case Event::Kind::abort:
      enter(State::ended);
      break;
  }
  return {};
}

proxy::Handling Lifecycle::handling() const {
  switch (state_) {
    case State::asleep:
      return proxy::Handling::cache;
    case State::serving:
    case State::retrying:  // The bridge keeps the requests for the next server.
      return proxy::Handling::server;
    case State::closing:
      return options_.restart || !reached_serving_ ? proxy::Handling::hold
                                                   : proxy::Handling::server;
    case State::stopping:
    case State::ended:
      return proxy::Handling::refuse;
    default:
      return proxy::Handling::hold;
  }
}

Milliseconds Lifecycle::back_off() const {
  return kFirstBackOff * (1 << crashes_) / 2;
}

Lifecycle::Effects Lifecycle::on_traffic(const Traffic& traffic, Instant time) {
  const bool done = traffic.client_is_done && !traffic.client_waits;
  if (state_ == State::asleep && traffic.needs_server) {
    if (next_launch_ <= time) return launch(State::starting, time);
    enter(State::backing_off, next_launch_);
  } else if (state_ == State::asleep && done) {
    return finish(last_ending_.status, last_ending_.reason);
  } else if (is_up() && (done || traffic.server_has_closed)) {
    enter(State::closing, time + kExitWait);
    return {{Do::close_input}};
  } else if (state_ == State::replaying && traffic.has_replayed) {
    enter(State::serving, deadline_);
    reached_serving_ = true;
  } else if (state_ == State::draining && !traffic.server_is_busy) {
    return end_drain();
  }
  return {};
}

Lifecycle::Effects Lifecycle::on_timer(const Traffic& traffic, Instant time) {
  deadline_ = Instant::max();
  if (state_ == State::backing_off) return launch(State::starting, time);
  if (state_ == State::draining) return end_drain();
  if (state_ == State::idling || state_ == State::closing) {
    // Open calls still get the server's own last words, when it has ended.
    client_was_done_ =
        state_ == State::closing && !traffic.client_waits && !traffic.server_has_closed;
    return {{Do::terminate,
             client_was_done_ ? kInputEnded : "the server closed its stdin or stdout",
             kFailureStatus}};
  }
  if (!is_up() || !options_.idle) return {};
  // The deadline is not moved for each call, which would cost every one.
  const Instant idle_at = traffic.last_call + *options_.idle;
  if (idle_at > time || traffic.client_waits) {
    deadline_ = idle_at > time ? idle_at : time + *options_.idle;
    return {};
  }
  enter(State::idling, time + kExitWait);
  const std::string idle = format_milliseconds(static_cast<double>(options_.idle->count()));
  return {{Do::expect_exit, "it was idle for " + idle}, {Do::close_input}};
}

Lifecycle::Effects Lifecycle::on_started(Instant time) {
  if (state_ != State::starting && state_ != State::retrying) return {};
  const bool replays = state_ == State::starting;
  enter(replays ? State::replaying : State::serving,
        options_.idle ? time + *options_.idle : Instant::max());
  last_ending_ = {.reason = kInputEnded};
  return replays ? Effects{{Do::replay}} : Effects{};
}

// The client is answered now, since a stuck engine may be slow to remove the container too.
Lifecycle::Effects Lifecycle::on_stalled(const std::string& reason) {
  if (!options_.restart || state_ == State::stopping) return stop(kFailureStatus, reason);
  if (is_up()) enter(State::closing);
  return lose_server(reason) + Effects{{Do::terminate, reason, kFailureStatus}};
}

Lifecycle::Effects Lifecycle::on_ended(const Event& ending, const Traffic& traffic, Instant time) {
  const bool had_started = state_ != State::starting && state_ != State::retrying;
  if (had_started && time - launched_ > kHealthyLife) crashes_ = 0;
  if (state_ == State::idling) {
    enter(State::asleep);
    return {{Do::fail_open_requests, ending.reason}};
  }
  if (state_ == State::replacing)
    return Effects{{Do::fail_open_requests, why_replaced_}} + launch(State::starting, time);
  const bool is_wanted =
      state_ != State::stopping && (!traffic.client_is_done || traffic.client_waits);
  if (is_wanted && traffic.awaits_discovery)
    return Effects{{Do::retry_without_discovery}} + launch(State::retrying, time);
  if (is_wanted && options_.restart) return on_crash(ending, time);
  return finish(client_was_done_ && ending.status > kSignalStatusBase ? 0 : ending.status,
                ending.reason);
}

Lifecycle::Effects Lifecycle::on_crash(const Event& ending, Instant time) {
  if (++crashes_ > kMaxRestarts) {
    const std::string reason = fmt::format(
        "{}. It has crashed {} times in a row, and is not started again", ending.reason, crashes_);
    return Effects{{Do::tell_user, reason}} +
           finish(ending.status == 0 ? kFailureStatus : ending.status, reason);
  }
  enter(State::asleep);
  next_launch_ = time + back_off();
  last_ending_ = ending;
  return Effects{{Do::record_restart, ending.reason}} +
         lose_server(ending.reason + ". The next call starts it again");
}

Lifecycle::Effects Lifecycle::stop(int status, const std::string& why) {
  if (state_ == State::stopping) return {};
  if (state_ == State::asleep || state_ == State::backing_off) return finish(status, why);
  enter(State::stopping);
  return {{Do::refuse_all, why}, {Do::terminate, why, status}};
}

Lifecycle::Effects Lifecycle::launch(State state, Instant time) {
  enter(state);
  launched_ = time;
  if (state == State::starting) reached_serving_ = false;
  return {{Do::launch}};
}

Lifecycle::Effects Lifecycle::replace(const std::string& why, bool drains, Instant time) {
  if (!is_up()) return {};
  why_replaced_ = "the container was replaced, as " + why;
  enter(State::draining, time + kOpenCallsWait);
  return drains ? Effects{} : end_drain();
}

Lifecycle::Effects Lifecycle::end_drain() {
  enter(State::replacing);
  return {{Do::terminate, why_replaced_, kFailureStatus}};
}

// A server that never got as far as serving would fail the held requests again, so they fail now.
Lifecycle::Effects Lifecycle::lose_server(const std::string& reason) {
  if (std::exchange(reached_serving_, false)) return {{Do::fail_open_requests, reason}};
  return {{Do::fail_open_requests, reason}, {Do::fail_held_requests, reason}};
}

Lifecycle::Effects Lifecycle::finish(int status, const std::string& reason) {
  enter(State::ended);
  return {{Do::refuse_all, reason}, {Do::finish, reason, status}};
}

void Lifecycle::enter(State state, Instant deadline) {
  state_ = state;
  deadline_ = deadline;
}

}  // namespace box::sandbox
