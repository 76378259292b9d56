#include "proxy/conversation/conversation.hpp"

#include <algorithm>
#include "proxy/protocol/builders.hpp"

namespace box::proxy {

Conversation::Conversation(const Setup& setup, Actions& actions)
    : parts_({setup.policy, setup.max_message, setup.masker, setup.journal, actions,
              setup.questions, setup.name, setup.snapshots},
             setup.pins, setup.lock, setup.replies) {}

void Conversation::from_server(const Frame& frame, Instant time) {
  if (parts_.upstream.handling() == Handling::refuse) return;
  server_side_.take(frame, time);
  client_side_.take_released(time);
}

void Conversation::commit(Instant time) {
  parts_.commit_queue.commit(time);
  parts_.host_prompts.update(time);
}

void Conversation::take_answers(Instant time) {
  parts_.approvals.take_answers();
  client_side_.take_released(time);
}

void Conversation::resume_after_snapshot(Instant time) {
  server_side_.take_held_replies(false, time);
  parts_.tracked.release_calls();
  client_side_.take_released(time);
}

std::string Conversation::newest_tool() const {
  const OpenRequest* call =
      parts_.client_requests.newest([](const OpenRequest& open) { return open.call.has_value(); });
  return call != nullptr ? call->tool : "";
}

void Conversation::expire(Instant time) {
  if (parts_.replay.expire(time))
    fail_held_requests("the server was started again, and has not answered 'initialize' in 30 s",
                       time);
  parts_.listings.expire(time);
  client_side_.take_released(time);
  parts_.approvals.expire(time);
  parts_.client_requests.expire(time);
}

Instant Conversation::next_deadline() const {
  return std::min(
      {parts_.replay.deadline(), parts_.waiting.deadline(), parts_.client_requests.deadline()});
}

void Conversation::client_ended(Instant time) {
  if (parts_.client_setup.has_left()) return;
  parts_.client_setup.leave();
  for (const OpenRequest& request : parts_.server_requests.take_all()) {
    parts_.context.actions.send(
        Side::server,
        error_reply(json::View(request.id), ErrorCode::unavailable, "the client has left"));
  }
  parts_.approvals.expire(time);
}

void Conversation::replay(Instant time) {
  parts_.replay.begin(time);
  if (has_replayed()) server_side_.confirm_cached();
}

void Conversation::set_handling(Handling handling, Instant time) {
  parts_.upstream.set_handling(handling);
  client_side_.take_released(time);
}

void Conversation::fail_open_requests(const std::string& reason, Instant time) {
  if (parts_.upstream.handling() == Handling::refuse) return;
  commit(time);
  server_side_.take_held_replies(true, time);
  parts_.upstream.set_handling(Handling::hold);
  parts_.replay.reset();
  parts_.own_requests.forget_all();
  parts_.client_requests.fail_all(reason, true, time);
  for (const OpenRequest& request : parts_.server_requests.take_all())
    parts_.context.actions.send(Side::client, cancellation(json::View(request.id)));
  parts_.catalog.forget_all();
  parts_.listings.give_up_all();
  client_side_.take_released(time);
}

void Conversation::fail_held_requests(const std::string& reason, Instant time) {
  parts_.upstream.fail_held_requests(reason);
  client_side_.take_released(time);
}

void Conversation::refuse_all(const std::string& reason, Instant time) {
  if (parts_.upstream.handling() == Handling::refuse) return;
  commit(time);
  server_side_.take_held_replies(true, time);
  for (WaitingCall& call : parts_.waiting.take_if([](const WaitingCall&) { return true; })) {
    parts_.approvals.stop_asking(call);
    parts_.upstream.release(std::move(call.held));
  }
  parts_.upstream.refuse_all(reason);
  parts_.replay.reset();
  parts_.server_requests.take_all();
  parts_.own_requests.forget_all();
  parts_.client_requests.fail_all(reason, false, time);
  client_side_.take_released(time);
}

void Conversation::abort(const std::string& reason, Instant time) {
  parts_.commit_queue.discard();
  while (parts_.tracked.next_reply(true)) continue;  // One of them may have caused the exception.
  refuse_all(reason, time);
}

bool Conversation::awaits(json::View id) const {
  return parts_.client_requests.find(id) != nullptr || parts_.own_requests.has(id);
}

}  // namespace box::proxy
