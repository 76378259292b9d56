#include "sandbox/runtime/server_session.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "sandbox/runtime/tracker.hpp"

namespace box::sandbox {
namespace {

std::unique_ptr<ReplyFile> reply_file_for(Loop& loop, Sandbox& sandbox, bool bridged) {
  const Plan& plan = sandbox.plan();
  if (!plan.lifecycle.lazy && !plan.lifecycle.idle) return nullptr;
  return std::make_unique<ReplyFile>(loop, plan, sandbox.spec(), bridged);
}

}  // namespace

ServerSession::ServerSession(Loop& loop, Sandbox& sandbox, proxy::ClientPort& client, Events events,
                             bool translates_generations)
    : loop_(loop),
      sandbox_(sandbox),
      events_(std::move(events)),
      replies_(reply_file_for(loop, sandbox, translates_generations)),
      relay_(loop, client,
             {sandbox.plan().policy, sandbox.plan().max_message, sandbox.masker(),
              sandbox.journal(), sandbox.questions(), sandbox.plan().name, &sandbox.pins(),
              sandbox.plan().lock ? &*sandbox.plan().lock : nullptr, replies_.get(),
              sandbox.tracker()},
             {[this] { on_turn(); }, translates_generations, sandbox.spec().label}),
      lifecycle_(sandbox.plan().lifecycle),
      timer_(loop, [this] { on_timer(); }) {
  sandbox.permits().set_client({[this] { return relay_.conversation().can_ask_about_host(); },
                                [this] { return relay_.conversation().newest_tool(); }});
  sandbox.set_on_consent_change([this] { on_consent_change(); });
  if (sandbox.tracker() != nullptr) sandbox.tracker()->set_on_snapshot([this] { on_snapshot(); });
}

void ServerSession::begin_all(const std::vector<ServerSession*>& sessions) {
  std::map<std::string, std::vector<ServerSession*>> cached_by_engine;
  for (ServerSession* session : sessions) {
    const Plan& plan = session->sandbox_.plan();
    if (plan.lifecycle.lazy && session->replies_->exists())
      cached_by_engine[plan.engine].push_back(session);
  }
  for (const auto& [engine, cached] : cached_by_engine) {
    std::map<std::string, std::string> ids;
    for (ServerSession* session : cached) ids[session->sandbox_.spec().server.image];
    cached[0]->sandbox_.backend().look_up_ids(ids);
    for (ServerSession* session : cached)
      session->replies_->use_image(ids[session->sandbox_.spec().server.image]);
  }
  for (ServerSession* session : sessions) session->handle({Event::Kind::begin});
}

void ServerSession::take_turn(const proxy::NextFrame& next, Instant time) {
  auto frame = next();
  // No request may reach a container that has lost a protection, even if the loop has not noticed.
  if (frame) check_workspace();
  for (; frame; frame = next()) relay_.conversation().from_client(*frame, time);
  relay_.end_turn();
}

void ServerSession::dismiss() {
  is_dismissed_ = true;
  handle({Event::Kind::traffic});
}

void ServerSession::abort(const std::string& problem) {
  lifecycle_.on({Event::Kind::abort}, {}, now());
  timer_.stop();
  if (launch_) launch_->abort(problem);
  launch_.reset();
  if (sandbox_.tracker() != nullptr) sandbox_.tracker()->abandon();
  sandbox_.say(problem);
  relay_.abort(problem);
  relay_.end_turn();
  carry_out({Lifecycle::Effect::Kind::finish, problem, kFailureStatus});
}

bool ServerSession::is_busy() const {
  using enum Lifecycle::State;
  const Lifecycle::State state = lifecycle_.state();
  return relay_.conversation().busy() || state == backing_off || state == starting ||
         state == retrying;
}

Lifecycle::Traffic ServerSession::traffic() const {
  const proxy::Conversation& conversation = relay_.conversation();
  return {.needs_server = conversation.needs_server(),
          .has_replayed = conversation.has_replayed(),
          .awaits_discovery = relay_.awaits_discovery(),
          .server_is_busy = conversation.server_is_busy(),
          .server_has_closed = relay_.server_has_closed(),
          .client_waits = conversation.busy(),
          .client_is_done = is_dismissed_,
          .last_call = conversation.last_call()};
}

void ServerSession::handle(const Event& event, const Lifecycle::Traffic& traffic) {
  const Lifecycle::State before = lifecycle_.state();
  const Lifecycle::Effects effects = lifecycle_.on(event, traffic, now());
  // Most turns change nothing.
  if (event.kind == Event::Kind::traffic && lifecycle_.state() == before) return;
  for (const Lifecycle::Effect& effect : effects) carry_out(effect);
  relay_.conversation().set_handling(lifecycle_.handling(), now());
  const Instant deadline = lifecycle_.deadline();
  deadline == Instant::max() ? timer_.stop() : timer_.start(time_until(deadline));
  relay_.end_turn();
}

void ServerSession::carry_out(const Lifecycle::Effect& effect) {
  using Kind = Lifecycle::Effect::Kind;
  const std::string& reason = effect.reason;
  switch (effect.kind) {
    case Kind::launch:
      return launch();
    case Kind::replay:
      return relay_.conversation().replay(now());
    case Kind::retry_without_discovery:
      return relay_.retry_without_discovery();
    case Kind::close_input:
      return relay_.close_server_input();
    case Kind::expect_exit:
      return launch_->expect_exit(reason);
    case Kind::terminate:
      return launch_->terminate(effect.status, reason);
    case Kind::fail_open_requests:
      return relay_.fail_open_requests(reason);
    case Kind::fail_held_requests:
      return relay_.conversation().fail_held_requests(reason, now());
    case Kind::refuse_all:
      return relay_.refuse_all(launch_ ? launch_->with_progress(reason) : reason);
    case Kind::record_restart:
      return sandbox_.journal().restart(lifecycle_.crashes(), lifecycle_.back_off(), reason);
    case Kind::tell_user:
      return sandbox_.say(reason);
    case Kind::finish:
      return loop_.post(lifetime_, [this, effect] {
        events_.on_ended({effect.status, effect.reason});
      });
  }
}

void ServerSession::launch() {
  launch_.emplace(
      loop_, sandbox_,
      Launch::Events{
          .on_started =
              [this](Fd input, Fd output) {
                on_container_started(std::move(input), std::move(output));
              },
          .on_protection_lost = [this] { handle({Event::Kind::protection_lost}); },
          .on_stalled =
              [this](const std::string& reason) {
                handle({Event::Kind::container_stalled, reason});
              },
          .on_ended = [this](const launcher::Ending& ending) { on_container_ended(ending); }},
      Launch::Calls{[this] { return relay_.conversation().open_calls(); },
                    [this](const policy::Blocked& blocked) {
                      return relay_.conversation().note_blocked(blocked);
                    }});
}

void ServerSession::on_timer() {
  Lifecycle::Traffic seen = traffic();
  if (launch_) seen.last_call = std::max(seen.last_call, launch_->last_network_use());
  handle({Event::Kind::timer}, seen);
}

void ServerSession::check_workspace() {
  if (launch_ && launch_->check_workspace()) handle({Event::Kind::protection_lost});
}

void ServerSession::on_consent_change() {
  check_workspace();  // An answer may release a call.
  if (launch_) launch_->reconsider_connections();
  relay_.conversation().take_answers(now());
  relay_.end_turn();
}

void ServerSession::on_snapshot() {
  check_workspace();  // A snapshot may release a call.
  relay_.conversation().resume_after_snapshot(now());
  relay_.end_turn();
}

void ServerSession::on_turn() {
  if (launch_ && relay_.has_heard_server()) launch_->confirm_started();
  handle({Event::Kind::traffic});
  loop_.post(lifetime_, [this] { events_.on_change(); });
}

void ServerSession::on_container_started(Fd input, Fd output) {
  if (replies_) replies_->use_image(launch_->image_id());
  relay_.attach_server(std::move(input), std::move(output));
  handle({Event::Kind::container_started});
  check_workspace();
}

void ServerSession::on_container_ended(const launcher::Ending& ending) {
  // The server's last lines may answer requests, so they are read before the rest are failed. What
  // they release must not be sent to it, so the lifecycle first hears that its pipes are closed.
  Lifecycle::Traffic closed = traffic();
  closed.server_has_closed = true;
  handle({Event::Kind::traffic}, closed);
  relay_.detach_server();
  launch_.reset();
  handle({Event::Kind::container_ended, ending.reason, ending.status});
}

}  // namespace box::sandbox
