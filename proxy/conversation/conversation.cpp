#include "proxy/conversation/conversation.hpp"

#include <fmt/format.h>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/units.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

namespace {

constexpr std::chrono::seconds kReplayLimit{30};

}  // namespace

Conversation::Conversation(const Setup& setup, Actions& actions)
    : policy_(setup.policy),
      max_message_(setup.max_message),
      masker_(setup.masker),
      journal_(setup.journal),
      actions_(actions),
      judge_(setup.policy),
      catalog_({setup.policy, setup.masker, setup.journal, setup.pins, setup.lock,
                [this](std::string_view text) { actions_.note(text); }}),
      reply_cache_(setup.answers) {}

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
  staged_copies_.clear();
}

void Conversation::expire(Instant time) {
  next_deadline_ = Instant::max();
  if (upstream_ == Upstream::replaying && replay_deadline_ <= time) {
    replay_deadline_ = time + kReplayLimit;
    fail_held("the server was started again, and has not answered 'initialize' in 30 s", time);
  }
  if (upstream_ == Upstream::replaying) expect(replay_deadline_);
  for (auto at = parked_.begin(); at != parked_.end();) {
    if (at->deadline > time) {
      expect(at++->deadline);
    } else if (at->question_id.empty()) {
      end_listing(at->listing, time);
      at = parked_.begin();
    } else {
      Parked parked = std::move(*at);
      at = parked_.erase(at);
      settle(std::move(parked), "expired", time);
    }
  }
  const auto limit = policy_.limits.call_timeout;
  if (!limit) return;
  const auto overdue = [&](const OpenRequest& request) {
    if (request.call && request.since + *limit > time) expect(request.since + *limit);
    return request.call && request.since + *limit <= time;
  };
  for (OpenRequest& request : from_client_.take_if(overdue)) {
    const json::View id(request.id);
    const std::string reason =
        fmt::format("the call{} was given up after the call_timeout of {}",
                    request.tool.empty() ? "" : " to '" + request.tool + "'",
                    format_milliseconds(static_cast<double>(limit->count())));
    record_end(request, audit::Outcome::lost, 0, time);
    actions_.send(Side::client, request.refusable.reply(id, ErrorCode::limit, reason));
    actions_.send(Side::server, cancellation(id));
    ended_early_.add(std::move(request));
  }
}

void Conversation::server_started(Instant time) {
  if (upstream_ != Upstream::starting) return;
  upstream_ = Upstream::replaying;
  last_use_ = time;
  if (client_setup_.initialize().empty()) {
    replay_settings(time);
  } else {
    ask_server("initialize", client_setup_.initialize());
    expect(replay_deadline_ = time + kReplayLimit);
  }
}

void Conversation::replay_settings(Instant time) {
  if (client_setup_.initialized())
    actions_.send(Side::server, own_message({}, "notifications/initialized", "{}"));
  for (const auto& setting : client_setup_.settings())
    ask_server(setting.second.first, setting.second.second);
  for (OpenRequest& stream : from_client_.take_all()) {
    actions_.send(Side::server, stream.stream_line);
    ++repeated_streams_;
    from_client_.add(std::move(stream));
  }
  upstream_ = Upstream::up;
  has_served_ = true;
  check_recalled();
  release_held(time);
}

void Conversation::ask_server(const std::string& method, std::string_view params, bool is_listing) {
  const std::string id = "mcp-box-" + random_hex(16);
  own_requests_[id] = {method, memory_key(method, json::View(params)), is_listing};
  actions_.send(Side::server, own_message(json::View(json::quote(id)), method, params));
}

void Conversation::hold_requests() {
  if (upstream_ != Upstream::down) upstream_ = Upstream::draining;
}

void Conversation::release_requests(Instant time) {
  if (upstream_ != Upstream::draining) return;
  upstream_ = Upstream::up;
  release_held(time);
}

void Conversation::server_replaced(const std::string& reason, Instant time) {
  if (upstream_ == Upstream::down) return;
  commit(time);
  upstream_ = Upstream::starting;
  has_served_ = false;
  fail_open_requests(reason, false, time);
  for (const OpenRequest& request : from_server_.take_all())
    actions_.send(Side::client, cancellation(json::View(request.id)));
  catalog_.forget_all();
  repeated_streams_ = 0;
  for (const policy::Kind kind : policy::kKinds) end_listing(kind, time);
}

void Conversation::server_lost(const std::string& reason, Instant time) {
  if (upstream_ == Upstream::down) return;
  const bool had_served = has_served_;
  server_replaced(reason, time);
  if (!had_served) fail_held(reason, time);
}

void Conversation::fail_held(const std::string& reason, Instant time) {
  const Upstream was = std::exchange(upstream_, Upstream::down);
  down_reason_ = reason;
  release_held(time);
  upstream_ = was;
}

void Conversation::sleep(Instant time) {
  if (upstream_ != Upstream::starting) return;
  upstream_ = Upstream::asleep;
  release_held(time);
}

void Conversation::server_ended(const std::string& reason, Instant time) {
  if (upstream_ == Upstream::down) return;
  commit(time);
  upstream_ = Upstream::down;
  down_reason_ = reason;
  from_server_.take_all();
  fail_open_requests(reason, true, time);
  for (Parked& parked : std::exchange(parked_, {})) {
    if (!parked.question_id.empty())
      actions_.send(Side::client, cancellation(json::View(parked.question_id)));
    resume(std::move(parked.held), time);
  }
  release_held(time);
}

void Conversation::abort(const std::string& reason, Instant time) {
  staged_.clear();
  server_ended(reason, time);
}

bool Conversation::awaits(json::View id) const {
  return from_client_.find(id) != nullptr || own_requests_.contains(id.text());
}

void Conversation::fail_open_requests(const std::string& reason, bool streams_too, Instant time) {
  own_requests_.clear();
  for (const OpenRequest& request : from_client_.take_if(
           [&](const OpenRequest& open) { return streams_too || !open.is_stream(); })) {
    record_end(request, audit::Outcome::lost, 0, time);
    actions_.send(Side::client,
                  error_reply(json::View(request.id), ErrorCode::unavailable, reason));
  }
}

void Conversation::hold(const Message& message, const Clearance& clearance) {
  held_bytes_ += message.line.size() + json::kPadding;
  held_.push_back({json::PaddedString(message.line), clearance,
                   message.kind == Message::Kind::request ? id_key(message.id) : ""});
}

void Conversation::release_held(Instant time) {
  held_bytes_ = 0;
  for (Held& held : std::exchange(held_, {})) resume(std::move(held), time);
  commit(time);
}

void Conversation::resume(Held held, Instant time) {
  client_line(staged_copies_.emplace_back(std::move(held.line)).view(), time, held.clearance);
}

void Conversation::client_ended(Instant time) {
  if (std::exchange(client_ended_, true)) return;
  for (const OpenRequest& request : from_server_.take_all()) {
    actions_.send(Side::server, error_reply(json::View(request.id), ErrorCode::unavailable,
                                            "the client has left"));
  }
  // No answer can come now.
  for (Parked& parked : parked_) {
    if (!parked.question_id.empty()) parked.deadline = time;
  }
  expire(time);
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
