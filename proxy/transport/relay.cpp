#include "proxy/transport/relay.hpp"

#include "base/os/console.hpp"
#include "base/text/terminal.hpp"

#include <algorithm>

namespace box::proxy {
namespace {

constexpr size_t kMaxHeldBytes = size_t{1} << 20;
constexpr size_t kMaxNoiseBytes = size_t{16} << 10;

}  // namespace

Relay::Relay(Loop& loop, ClientPort& client, const Conversation::Setup& setup, Options options)
    : loop_(loop),
      client_(client),
      max_message_(setup.max_message),
      options_(std::move(options)),
      masker_(setup.masker),
      noise_(setup.masker),
      conversation_(setup, *this),
      deadline_(loop, [this] { on_deadline(); }) {}

void Relay::on_deadline() {
  if (bridge_ && bridge_->deadline() <= now()) bridge_->give_up_discovery(now());
  if (garbled_.deadline() <= now()) fail_garbled_replies();
  conversation_.expire(now());
  end_turn();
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

void Relay::attach_server(Fd input, Fd output) {
  server_.emplace(loop_, std::move(output), std::move(input), max_message_,
                  [this](const NextFrame& next, Instant time) {
                    while (const auto frame = next()) from_server(*frame, time);
                    end_turn();
                  });
  if (options_.translates_generations && !bridge_)
    bridge_ = std::make_unique<Bridge>(may_discover_);
  if (bridge_) bridge_->give_up_discovery(now());
}

void Relay::detach_server() {
  if (server_) server_->drain();
  server_.reset();
  garbled_ = {};
  has_heard_server_ = false;
}

void Relay::close_server_input() {
  if (server_) server_->close_output();
}

void Relay::fail_open_requests(const std::string& reason) {
  bridge_.reset();
  conversation_.fail_open_requests(reason, now());
}

void Relay::refuse_all(const std::string& reason) {
  refuses_all_ = true;
  conversation_.refuse_all(reason, now());
  bridge_.reset();
  close_server_input();
}

void Relay::abort(const std::string& reason) {
  // What it holds of the server's is freed first, as memory may have run out.
  server_.reset();
  bridge_.reset();
  conversation_.abort(reason, now());
  refuse_all(reason);
}

bool Relay::server_has_closed() const {
  return server_ && (server_->input_ended() || server_->stopped_reading());
}

void Relay::end_turn() {
  const Instant time = now();
  do {
    conversation_.commit(time);
  } while (empty_outbox(time));
  if (client_.input_ended()) {
    conversation_.client_ended(time);
    conversation_.commit(time);
  }
  deadline_.ring_by(std::min({conversation_.next_deadline(), garbled_.deadline(),
                              bridge_ && server_ ? bridge_->deadline() : Instant::max()}));
  if (server_) server_->flush();
  const bool server_is_behind = (server_ && server_->congested()) || held_bytes() > kMaxHeldBytes;
  client_.end_turn(!refuses_all_ && server_is_behind);
  if (server_) server_->end_turn(!refuses_all_ && client_.congested());
  loop_.post_once(lifetime_, [this] { options_.on_turn(); });
}

void Relay::to_server(std::string_view line, bool own) {
  if (bridge_) {
    bridge_->from_client(line, now());
  } else if (server_) {
    server_->send(line, own);
  }
}

void Relay::forward(Side to, std::string_view line, const Message* parsed) {
  to == Side::client ? client_.send(line, false, parsed) : to_server(line, false);
}

void Relay::send(Side to, std::string_view line) {
  has_sent_own_reply_ = has_sent_own_reply_ || to == Side::client;
  to == Side::client ? client_.send(line, true, nullptr) : to_server(line, true);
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
    write_stderr(options_.label + std::string(head(text, kMaxNoiseBytes)) + (whole ? "" : "…\n"));
}

void Relay::note(std::string_view text) {
  say(options_.label + masker_.for_terminal(text));
}

}  // namespace box::proxy
