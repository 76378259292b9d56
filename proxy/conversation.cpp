#include "proxy/conversation.hpp"

#include <fmt/format.h>

#include "base/units.hpp"

namespace box::proxy {

Conversation::Conversation(const Setup& setup, Actions& actions)
    : policy_(setup.policy),
      max_message_(setup.max_message),
      masker_(setup.masker),
      journal_(setup.journal),
      actions_(actions) {}

void Conversation::commit(Instant time) {
  const bool could_write = !log_failure_;
  log_failure_ = journal_.flush();
  if (log_failure_ && could_write) actions_.note(*log_failure_ + ". Calls are refused until then");
  for (const Staged& staged : staged_) {
    if (!log_failure_ || !staged.needs_record) {
      actions_.forward(Side::server, staged.line);
    } else if (const auto request = from_client_.take(staged.id)) {
      // Its record reaches the file once there is room, and must not stand there as if it had run.
      record_end(*request, audit::Outcome::lost, 0, time);
      actions_.send(Side::client, request->refusable.reply(staged.id, ErrorCode::unavailable,
                                                           "not called, as " + *log_failure_));
    }
  }
  staged_.clear();
}

void Conversation::server_started(Instant time) {
  upstream_ = Upstream::up;
  release_held(time);
}

void Conversation::server_ended(const std::string& reason, Instant time) {
  if (upstream_ == Upstream::down) return;
  commit(time);
  upstream_ = Upstream::down;
  down_reason_ = reason;
  from_server_.take_all();
  for (const OpenRequest& request : from_client_.take_all()) {
    record_end(request, audit::Outcome::lost, 0, time);
    actions_.send(Side::client,
                  error_reply(json::View(request.id), ErrorCode::unavailable, reason));
  }
  release_held(time);
}

void Conversation::release_held(Instant time) {
  const std::deque<json::PaddedString> lines = std::exchange(held_, {});
  held_bytes_ = 0;
  for (const json::PaddedString& line : lines) client_line(line.view(), time);
  commit(time);
}

void Conversation::client_ended() {
  client_ended_ = true;
  for (const OpenRequest& request : from_server_.take_all()) {
    actions_.send(Side::server, error_reply(json::View(request.id), ErrorCode::unavailable,
                                            "the client has left"));
  }
}

Conversation::Denial Conversation::too_large() const {
  return {"limit.message",
          fmt::format("it is larger than the limit of {}, which --max-message raises",
                      format_size(max_message_)),
          ErrorCode::limit};
}

Conversation::Denial Conversation::too_deep() {
  return {"limit.depth", fmt::format("it is nested deeper than the limit of {}", json::kMaxDepth),
          ErrorCode::limit};
}

audit::Result Conversation::result_of(const OpenRequest& request, audit::Outcome outcome,
                                      size_t bytes, Instant time) {
  return {request.call.value_or(0),
          json::View(request.id),
          request.tool,
          outcome,
          time - request.since,
          bytes};
}

void Conversation::record_end(const OpenRequest& request, audit::Outcome outcome, size_t bytes,
                              Instant time) {
  if (request.call) journal_.result(result_of(request, outcome, bytes, time));
}

}  // namespace box::proxy
