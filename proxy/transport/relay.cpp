#include "proxy/transport/relay.hpp"

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"

#include <algorithm>

namespace box::proxy {
namespace {

constexpr size_t kMaxHeldBytes = size_t{1} << 20;
constexpr size_t kMaxNoiseBytes = size_t{16} << 10;

}  // namespace

Relay::Relay(Loop& loop, ClientPort& client, const Conversation::Setup& setup, Wiring wiring)
    : loop_(loop),
      client_(client),
      max_message_(setup.max_message),
      wiring_(std::move(wiring)),
      masker_(setup.masker),
      noise_(setup.masker),
      conversation_(setup, *this),
      deadline_(loop, [this] {
        timed_for_ = Instant::max();
        if (bridge_ && bridge_->deadline() <= now()) bridge_->stop_probing(now());
        if (garbled_.deadline() <= now()) fail_garbled_replies();
        conversation_.expire(now());
        end_turn();
      }) {}

void Relay::from_client(const Frame& frame, Instant time) {
  begin_turn();
  conversation_.from_client(frame, time);
}

void Relay::from_server(const Frame& frame, Instant time) {
  has_heard_server_ = true;
  garbled_.clear_answered(frame.line.text);
  const bool taken = bridge_ && bridge_->from_server(frame, time);
  empty_outbox(time);
  if (!taken) conversation_.from_server(frame, time);
}

void Relay::fail_garbled_replies() {
  // The real reply may be in the pipe, held back by a slow client, or so large that it is still
  // coming.
  if (server_ && !client_.congested()) server_->drain();
  if (server_ && (client_.congested() || server_->unfinished_bytes() > kMaxNoiseBytes)) {
    garbled_.postpone(now());
    return;
  }
  for (const std::string& error : garbled_.expire(now()))
    from_server({json::PaddedString(error).view()}, now());
}

// Returns true if the conversation was given anything.
bool Relay::empty_outbox(Instant time) {
  bool gave = false;
  while (bridge_ && server_) {
    Outbox outbox = std::exchange(bridge_->outbox(), {});
    for (const std::string& line : outbox.to_server) server_->send(line, false);
    for (const std::string& line : outbox.answers) server_->send(line, true);
    if (bridge_->is_needless()) bridge_.reset();
    if (outbox.to_client.empty()) break;
    for (const std::string& line : outbox.to_client)
      conversation_.from_server({json::PaddedString(line).view()}, time);
    gave = true;
  }
  return gave;
}

void Relay::server_started(Fd input, Fd output) {
  server_.emplace(
      loop_, std::move(output), std::move(input), max_message_,
      [this](const Frame& frame, Instant time) { from_server(frame, time); },
      [this] { end_turn(); });
  if (wiring_.translates_generations && !bridge_) bridge_ = std::make_unique<Bridge>(may_probe_);
  if (bridge_) bridge_->stop_probing(now());
  begin_turn();
  conversation_.server_started(now());
  end_turn();
}

void Relay::server_gone() {
  if (server_) server_->drain();
  server_.reset();
  garbled_ = {};
  has_heard_server_ = false;
}

bool Relay::retry_without_discovery() {
  if (!bridge_ || !bridge_->is_probing() || !std::exchange(may_probe_, false)) return false;
  conversation_.release_requests(now());
  return true;
}

void Relay::server_replaced(const std::string& reason) {
  bridge_.reset();
  conversation_.server_replaced(reason, now());
  end_turn();
}

void Relay::server_lost(const std::string& reason) {
  bridge_.reset();
  conversation_.server_lost(reason, now());
}

void Relay::sleep() {
  conversation_.sleep(now());
  end_turn();
}

void Relay::begin_turn() {
  if (!std::exchange(in_turn_, true)) wiring_.before_requests();
}

void Relay::close_server_input() {
  if (server_) server_->close_output();
}

void Relay::give_up(const std::string& reason) {
  given_up_ = true;
  conversation_.server_ended(reason, now());
  bridge_.reset();
  close_server_input();
  end_turn();
}

void Relay::abort(const std::string& reason) {
  server_.reset();
  bridge_.reset();
  conversation_.abort(reason, now());
  give_up(reason);
}

bool Relay::server_is_leaving() const {
  return server_ && (server_->input_ended() || server_->stopped_reading());
}

void Relay::end_turn() {
  in_turn_ = false;
  const Instant time = now();
  do {
    conversation_.commit(time);
  } while (empty_outbox(time));
  if (client_.input_ended()) {
    conversation_.client_ended(time);
    conversation_.commit(time);
  }
  const Instant deadline = std::min({conversation_.next_deadline(), garbled_.deadline(),
                                     bridge_ && server_ ? bridge_->deadline() : Instant::max()});
  if (deadline < timed_for_) {
    timed_for_ = deadline;
    deadline_.start(time_until(deadline));
  }
  if (server_) server_->flush();
  client_.end_turn(!given_up_ &&
                   ((server_ && server_->congested()) || held_bytes() > kMaxHeldBytes));
  if (server_) server_->end_turn(!given_up_ && client_.congested());
  wiring_.on_turn();
}

void Relay::to_server(std::string_view line, bool own) {
  if (bridge_) {
    bridge_->from_client(line, now());
  } else if (server_) {
    server_->send(line, own);
  }
}

void Relay::forward(Side to, std::string_view line) {
  to == Side::client ? client_.send(line, false) : to_server(line, false);
}

void Relay::send(Side to, std::string_view line) {
  has_answered_ = has_answered_ || to == Side::client;
  to == Side::client ? client_.send(line, true) : to_server(line, true);
}

void Relay::set_aside(std::string_view line) {
  garbled_.suspect(
      line,
      [this](json::View id) { return conversation_.awaits(id) || (bridge_ && is_bridge_id(id)); },
      now());
  // It is masked once it is printable, since dropping a colour code can join the halves of a
  // secret.
  const std::string text = noise_.pass(printable_lines(line) + "\n");
  const bool whole = text.size() <= kMaxNoiseBytes;
  if (!text.empty())
    write_stderr(wiring_.label + std::string(head(text, kMaxNoiseBytes)) + (whole ? "" : "…\n"));
}

void Relay::note(std::string_view text) {
  say(wiring_.label + masker_.for_terminal(text));
}

}  // namespace box::proxy
