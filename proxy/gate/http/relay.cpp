#include "proxy/gate/http/relay.hpp"

#include <fmt/format.h>

#include <utility>

namespace box::proxy::http {

Relay::Relay(Origin origin, const policy::HttpRules& rules, const Keyring& keyring,
             Observer& observer)
    : origin_(std::move(origin)),
      rules_(rules),
      swap_(keyring, origin_.host, origin_.port),
      observer_(observer) {}

Relay::~Relay() {
  end_request_record(0, "the connection ended first");
}

bool Relay::pass(Buffers& box, Buffers& host) {
  std::string_view from_box = box.received;
  std::string_view from_host = host.received;
  bool has_moved = false;
  const auto attempt = [&](const Buffers& to, const auto& step, const char* message,
                           const char* status) {
    try {
      while (state_ == State::open && to.to_send.size() < kFullBytes && step()) has_moved = true;
    } catch (const BadMessage& problem) {
      has_moved = true;
      refuse(box, status,
             {kUnreadableRule, fmt::format("{} {} can't be read safely: {}", message, origin_.host,
                                           problem.what())});
    }
  };
  attempt(
      host, [&] { return step_request(from_box, box, host); }, "a request to", "400 Bad Request");
  attempt(
      box, [&] { return step_response(from_host, box, host); }, "a response from",
      "502 Bad Gateway");
  box.received.erase(0, box.received.size() - from_box.size());
  host.received.erase(0, host.received.size() - from_host.size());
  return has_moved;
}

bool Relay::step_request(std::string_view& input, Buffers& box, Buffers& host) {
  bool has_moved = false;
  if (websocket_) {
    // The box masks its frames, and no key is put into them.
    has_moved = !input.empty();
    host.to_send += std::exchange(input, {});
  } else if (!response_) {
    has_moved = !input.empty() && begin_exchange(input, box, host);
    if (!has_moved && box.has_ended) state_ = State::closing;
  } else if (!request_->is_done()) {
    has_moved = request_->pass_body(input, host.to_send);
  } else if (!input.empty()) {
    return false;  // The next request waits for this one's response.
  }
  has_passed_all_requests_ = box.has_ended && !has_moved;
  return has_moved;
}

bool Relay::begin_exchange(std::string_view& input, Buffers& box, Buffers& host) {
  if (!request_) request_.emplace(origin_, rules_, swap_);
  if (!request_->read_head(input)) return false;
  auto refusal = request_->judge();
  if (!refusal) refusal = observer_.begin(request_->summary());
  if (refusal) {
    refuse(box, "403 Forbidden", *refusal);
    return true;
  }
  awaits_status_ = true;
  response_.emplace(request_->head(), swap_.for_responses());
  host.to_send += request_->head().serialize();
  return true;
}

bool Relay::step_response(std::string_view& input, Buffers& box, const Buffers& host) {
  bool has_moved = false;
  if (websocket_) {
    const size_t size = input.size();
    websocket_->pass(input, box.to_send);
    has_moved = input.size() < size;
  } else if (!response_) {
    // A host that speaks unasked is about to close an idle connection.
    has_moved = !input.empty();
    if (has_moved) state_ = State::closing;
  } else if (awaits_status_) {
    has_moved = pass_response_head(input, box);
  } else if (!response_->is_done()) {
    has_moved = response_->pass_body(input, box.to_send);
  }
  if (!has_moved && host.has_ended) on_host_ended(box, host.was_reset);
  // A host that has answered early may still want the rest of the request.
  if (response_ && response_->is_done() && request_->is_done()) end_exchange();
  return has_moved || host.has_ended;
}

bool Relay::pass_response_head(std::string_view& input, Buffers& box) {
  // After an early answer, the host and the box may disagree on whether the body is still owed.
  must_close_ = !request_->is_done() || has(request_->head().tokens("connection"), "close");
  const auto status = response_->pass_head(input, box.to_send, must_close_);
  if (!status) return false;
  end_request_record(*status, "");
  if (*status == 101) websocket_.emplace(swap_.for_responses());
  if ((*status == 400 || *status == 401 || *status == 403) && !request_->advice().empty())
    observer_.advise(request_->advice());
  return true;
}

void Relay::end_exchange() {
  if (must_close_ || response_->is_unframed()) state_ = State::closing;
  response_.reset();
  request_.reset();
}

void Relay::on_host_ended(Buffers& box, bool was_reset) {
  const bool is_cut_short =
      response_ && !response_->is_done() && (was_reset || !response_->end_with_stream(box.to_send));
  if (is_cut_short) error_ = "the host closed the connection before its response was whole";
  end_request_record(0, error_);
  // The box can tell a missing part by the framing, unless the body has none.
  state_ = is_cut_short && response_->is_unframed() ? State::broken : State::closing;
}

void Relay::refuse(Buffers& box, std::string_view status, const policy::Refusal& refusal) {
  const bool has_begun_answer = websocket_ || (response_ && !awaits_status_);
  const bool went_out = websocket_ || response_;
  end_request_record(0, refusal.reason);
  observer_.refuse(request_ && !went_out ? request_->summary() : audit::Request(), refusal);
  error_ = "refused";
  state_ = has_begun_answer ? State::broken : State::closing;
  const bool is_head = request_ && request_->head().method == "HEAD";
  response_.reset();
  request_.reset();
  if (has_begun_answer) return;
  // Many API clients show the `message` of a JSON error.
  const std::string body = json::Object().text("message", "mcp-box: " + refusal.reason).str();
  box.to_send += fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\nConnection: "
      "close\r\n\r\n{}",
      status, body.size(), is_head ? "" : body);
}

void Relay::end_request_record(unsigned status, std::string_view error) {
  if (std::exchange(awaits_status_, false)) observer_.end(status, error);
}

}  // namespace box::proxy::http
