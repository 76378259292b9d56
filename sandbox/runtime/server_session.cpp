#include "sandbox/runtime/server_session.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text/units.hpp"

namespace box::sandbox {
namespace {

// For a server to leave by itself, before SIGTERM.
constexpr Milliseconds kExitWait{1500};
constexpr size_t kMaxRestarts = 5;
constexpr Milliseconds kFirstBackOff{250};
// A container that lasts this long starts the count of crashes anew.
constexpr std::chrono::minutes kHealthyLife{1};

std::unique_ptr<AnswerFile> answers_for(Loop& loop, const Plan& plan, bool bridged) {
  if (!plan.lifecycle.lazy && !plan.lifecycle.idle) return nullptr;
  return std::make_unique<AnswerFile>(loop, plan, bridged);
}

}  // namespace

ServerSession::ServerSession(Loop& loop, Sandbox& sandbox, proxy::ClientPort& client, Wiring wiring)
    : sandbox_(sandbox),
      lifecycle_(sandbox.plan().lifecycle),
      wiring_(std::move(wiring)),
      answers_(answers_for(loop, sandbox.plan(), wiring_.translates_generations)),
      relay_(
          loop, client,
          {sandbox.plan().policy, sandbox.plan().max_message, sandbox.masker(), sandbox.journal(),
           &sandbox.pins(), sandbox.plan().lock ? &*sandbox.plan().lock : nullptr, answers_.get()},
          {[this] { on_turn(); }, [this] { sandbox_.check_workspace(); },
           wiring_.translates_generations, sandbox.plan().spec.label}),
      exit_wait_(loop, [this] { on_exit_overdue(); }),
      drain_wait_(loop, [this] { retire(); }),
      idle_wait_(loop, [this] { check_idle(); }),
      launch_wait_(loop, [this] { launch(); }),
      end_wait_(loop, [this] { finish(last_ending_); }) {}

void ServerSession::start_all(const std::vector<ServerSession*>& sessions) {
  std::map<std::string, std::map<std::string, std::string>> ids;  // By engine, then image.
  const auto id_for = [&](const ServerSession* session) -> std::string* {
    const Plan& plan = session->sandbox_.plan();
    return plan.lifecycle.lazy && session->answers_->exists()
               ? &ids[plan.engine][plan.spec.server.image]
               : nullptr;
  };
  std::vector<const std::string*> found;
  for (const ServerSession* session : sessions) found.push_back(id_for(session));
  for (auto& [engine, images] : ids) launcher::backend_for(engine)->look_up_ids(images);
  for (size_t at = 0; at < sessions.size(); ++at) {
    ServerSession& session = *sessions[at];
    if (found[at] != nullptr) session.answers_->use_image(*found[at]);
    if (session.lifecycle_.lazy) {
      session.phase_ = Phase::asleep;
      session.relay_.sleep();
    } else {
      session.launch();
    }
  }
}

void ServerSession::launch() {
  phase_ = Phase::starting;
  launched_ = now();
  sandbox_.launch({
      .on_started =
          [this](Fd input, Fd output) {
            phase_ = Phase::serving;
            last_ending_ = {0, kInputEnded};
            if (answers_) answers_->use_image(sandbox_.image_id());
            if (lifecycle_.idle) idle_wait_.start(*lifecycle_.idle);
            relay_.server_started(std::move(input), std::move(output));
          },
      .on_protection_lost =
          [this] {
            replace("the container was replaced, as a hidden or protected file had changed",
                    kOpenCallsWait);
          },
      .on_stalled = [this](const std::string& reason) { on_stalled(reason); },
      .on_ended = [this](const launcher::Ending& ending) { on_container_ended(ending); },
      .open_calls = [this] { return relay_.conversation().open_calls(); },
  });
}

void ServerSession::on_turn() {
  if (relay_.has_heard_server()) sandbox_.confirm_started();
  advance();
  wiring_.on_turn();
}

void ServerSession::advance() {
  const proxy::Conversation& conversation = relay_.conversation();
  const bool done = client_is_done_ && !conversation.busy();
  if (phase_ == Phase::asleep && !conversation.sleeps()) {
    phase_ = Phase::waking;
    launch_wait_.start(time_until(next_launch_));
  } else if (phase_ == Phase::asleep && done) {
    end_without_container(last_ending_);
  } else if (phase_ == Phase::draining && !conversation.server_is_busy()) {
    retire();
  } else if (phase_ == Phase::serving && (done || relay_.server_is_leaving())) {
    phase_ = Phase::closing;
    if (lifecycle_.restart) relay_.hold_requests();
    relay_.close_server_input();
    exit_wait_.start(kExitWait);
  }
}

void ServerSession::dismiss() {
  client_is_done_ = true;
  advance();
}

void ServerSession::renew(const std::string& why) {
  if (phase_ != Phase::ending) relay_.fail_held(why);
  replace("the container was replaced, as " + why, Milliseconds(0));
}

void ServerSession::replace(const std::string& why, Milliseconds patience) {
  if (phase_ != Phase::serving) return;
  phase_ = Phase::draining;
  why_replaced_ = why;
  relay_.hold_requests();
  drain_wait_.start(relay_.conversation().server_is_busy() ? patience : Milliseconds(0));
}

void ServerSession::retire() {
  phase_ = Phase::retiring;
  drain_wait_.stop();
  sandbox_.terminate(kFailureStatus, why_replaced_);
}

// The timer is not moved for each call, which would cost every one.
void ServerSession::check_idle() {
  if (phase_ != Phase::serving) return;
  const proxy::Conversation& conversation = relay_.conversation();
  const Milliseconds left = time_until(conversation.last_use() + *lifecycle_.idle);
  if (left.count() > 0 || conversation.busy()) {
    idle_wait_.start(left.count() > 0 ? left : *lifecycle_.idle);
    return;
  }
  phase_ = Phase::retiring;
  why_replaced_.clear();
  sandbox_.expect_end("it was idle for " +
                      format_milliseconds(static_cast<double>(lifecycle_.idle->count())));
  relay_.hold_requests();
  relay_.close_server_input();
  exit_wait_.start(kExitWait);
}

// The client is answered now, since a stuck engine may be slow to remove the container too.
void ServerSession::on_stalled(const std::string& reason) {
  if (lifecycle_.restart && phase_ != Phase::ending) {
    relay_.server_lost(reason);
    sandbox_.terminate(kFailureStatus, reason);
    relay_.end_turn();
  } else {
    abandon(kFailureStatus, reason);
  }
}

void ServerSession::on_exit_overdue() {
  // Open calls still get the server's own last words, when it has ended.
  all_was_done_ =
      phase_ == Phase::closing && !relay_.conversation().busy() && !relay_.server_is_leaving();
  sandbox_.terminate(kFailureStatus,
                     all_was_done_ ? kInputEnded : "the server closed its stdin or stdout");
}

void ServerSession::abandon(int status, const std::string& why) {
  if (phase_ == Phase::ending) return;
  if (phase_ == Phase::asleep || phase_ == Phase::waking) {
    end_without_container({status, why});
    return;
  }
  stop_waiting();
  relay_.give_up(sandbox_.with_progress(why));
  sandbox_.terminate(status, why);
}

void ServerSession::abort(const std::string& problem) {
  stop_waiting();
  end_wait_.stop();
  sandbox_.abort(problem);
  relay_.abort(problem);
}

// A new container is always launched by a timer, as the old one is still calling us.
void ServerSession::on_container_ended(const launcher::Ending& ending) {
  const Phase was = phase_;
  if (now() - launched_ > kHealthyLife && was != Phase::starting) crashes_ = 0;
  stop_waiting();
  if (was != Phase::ending && lifecycle_.restart) relay_.hold_requests();
  relay_.server_gone();
  const bool done = client_is_done_ && !relay_.conversation().busy();
  if (was == Phase::retiring && why_replaced_.empty()) {
    phase_ = Phase::retiring;
    relay_.server_replaced(ending.reason);
    phase_ = Phase::asleep;
    relay_.sleep();
  } else if (was == Phase::retiring) {
    phase_ = Phase::waking;
    launch_wait_.start(Milliseconds(0));
    relay_.server_replaced(why_replaced_);
  } else if (was != Phase::ending && !done && relay_.retry_without_discovery()) {
    phase_ = Phase::waking;
    launch_wait_.start(Milliseconds(0));
  } else if (was == Phase::ending || done || !lifecycle_.restart) {
    finish(all_was_done_ && ending.status > kSignalStatusBase ? launcher::Ending{0, ending.reason}
                                                              : ending);
  } else if (!rest_after_crash(ending)) {
    const std::string reason = fmt::format(
        "{}. It has crashed {} times in a row, and is not started again", ending.reason, crashes_);
    sandbox_.say(reason);
    finish({ending.status == 0 ? kFailureStatus : ending.status, reason});
  }
}

// False if it has had its last chance.
bool ServerSession::rest_after_crash(const launcher::Ending& ending) {
  if (++crashes_ > kMaxRestarts) return false;
  const Milliseconds delay = kFirstBackOff * (1 << (crashes_ - 1));
  next_launch_ = now() + delay;
  last_ending_ = ending;
  sandbox_.journal().restart(crashes_, delay, ending.reason);
  relay_.server_lost(ending.reason + ". The next call starts it again");
  phase_ = Phase::asleep;
  relay_.sleep();
  return true;
}

void ServerSession::end_without_container(const launcher::Ending& ending) {
  last_ending_ = ending;
  stop_waiting();
  end_wait_.start(Milliseconds(0));
}

void ServerSession::finish(const launcher::Ending& ending) {
  relay_.give_up(ending.reason);
  wiring_.on_ended(ending);
}

void ServerSession::stop_waiting() {
  phase_ = Phase::ending;
  for (Timer* timer : {&exit_wait_, &drain_wait_, &idle_wait_, &launch_wait_}) timer->stop();
}

}  // namespace box::sandbox
