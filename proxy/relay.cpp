#include "proxy/relay.hpp"

#include "base/console.hpp"
#include "base/terminal.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxHeldBytes = size_t{1} << 20;
constexpr size_t kMaxNoiseBytes = size_t{16} << 10;

}  // namespace

Relay::Relay(Loop& loop, Fd client_input, Fd client_output, const Conversation::Setup& setup,
             Callback on_turn, Callback before_requests)
    : loop_(loop),
      max_message_(setup.max_message),
      on_turn_(std::move(on_turn)),
      before_requests_(std::move(before_requests)),
      noise_(setup.masker),
      conversation_(setup, *this),
      client_(
          loop, std::move(client_input), std::move(client_output), max_message_,
          [this](const Frame& frame, Instant time) {
            begin_turn();
            conversation_.from_client(frame, time);
          },
          [this] { end_turn(); }),
      deadline_(loop, [this] {
        timed_for_ = Instant::max();
        conversation_.expire(now());
        end_turn();
      }) {}

void Relay::server_started(Fd input, Fd output) {
  server_.emplace(
      loop_, std::move(output), std::move(input), max_message_,
      [this](const Frame& frame, Instant time) { conversation_.from_server(frame, time); },
      [this] { end_turn(); });
  begin_turn();
  conversation_.server_started(now());
  end_turn();
}

void Relay::server_replaced(const std::string& reason) {
  if (server_) server_->drain();
  server_.reset();
  conversation_.server_replaced(reason, now());
  end_turn();
}

void Relay::begin_turn() {
  if (!std::exchange(in_turn_, true)) before_requests_();
}

void Relay::close_server_input() {
  if (server_) server_->close_output();
}

void Relay::give_up(const std::string& reason) {
  given_up_ = true;
  conversation_.server_ended(reason, now());
  close_server_input();
  end_turn();
}

void Relay::server_ended(const std::string& reason) {
  if (server_) server_->drain();
  server_.reset();
  give_up(reason);
}

bool Relay::server_is_leaving() const {
  return server_ && (server_->input_ended() || server_->stopped_reading());
}

void Relay::end_turn() {
  in_turn_ = false;
  const Instant time = now();
  conversation_.commit(time);
  if (client_.input_ended()) {
    conversation_.client_ended(time);
    conversation_.commit(time);
  }
  if (conversation_.next_deadline() < timed_for_) {
    timed_for_ = conversation_.next_deadline();
    deadline_.start(std::chrono::ceil<Milliseconds>(std::max(timed_for_, time) - time));
  }
  if (server_) server_->flush();
  client_.flush();
  const bool server_lags =
      (server_ && server_->congested()) || conversation_.held_bytes() > kMaxHeldBytes;
  client_.pause((server_lags && !given_up_) || client_.ignores_answers());
  if (server_) server_->pause(!given_up_ && (client_.congested() || server_->ignores_answers()));
  on_turn_();
}

void Relay::forward(Side to, std::string_view line) {
  if (to == Side::client) {
    client_.send(line, false);
  } else if (server_) {
    server_->send(line, false);
  }
}

void Relay::send(Side to, std::string_view line) {
  if (to == Side::client) {
    has_answered_ = true;
    client_.send(line, true);
  } else if (server_) {
    server_->send(line, true);
  }
}

void Relay::set_aside(std::string_view line) {
  std::string text = noise_.pass(line);
  text += noise_.pass("\n");
  const bool whole = text.size() <= kMaxNoiseBytes;
  write_stderr(printable_lines(head(text, kMaxNoiseBytes)) + (whole ? "" : "…\n"));
}

void Relay::note(std::string_view text) {
  say(text);
}

}  // namespace box::proxy
