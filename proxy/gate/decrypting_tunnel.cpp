#include "proxy/gate/decrypting_tunnel.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include "proxy/gate/sockets.hpp"
#include "proxy/gate/tls_hello.hpp"

namespace box::proxy {
namespace {

using RelayState = http::Relay::State;

constexpr char kStartOfTls = 22;
// After this many rounds the loop gets a turn, so that a download never keeps tool calls waiting.
constexpr int kRoundsInTurn = 4;
constexpr Milliseconds kHangUpLimit{500};
static_assert(http::Relay::kFullBytes > http::kMaxHeadBytes, "a whole head must fit in a buffer");

// Returns what recv() does, and leaves the byte in the socket.
ssize_t peek(const tls::Stream& stream, char& byte) {
  return ::recv(stream.socket(), &byte, 1, MSG_PEEK);
}

}  // namespace

DecryptingTunnel::DecryptingTunnel(Loop& loop, Fd box, Fd host, Setup setup, Callback on_done)
    : Tunnel(loop, std::move(on_done)),
      setup_(std::move(setup)),
      box_(loop, std::move(box), [this] { on_ready(); }),
      host_(loop, std::move(host), [this] { on_ready(); }) {}

void DecryptingTunnel::on_ready() {
  note_traffic();
  if (phase_ == Phase::first_byte) look_at_first_byte();
  if (phase_ == Phase::host_handshake) verify_host();
  if (phase_ == Phase::box_handshake) answer_box();
  int rounds = 0;
  while (relay_ && rounds < kRoundsInTurn && relay_once()) ++rounds;
  if (is_over()) {
    explain_hang_up();
    return finish();
  }
  if (phase_ == Phase::first_byte) return;
  box_.wait(rounds == kRoundsInTurn);
  host_.wait(rounds == kRoundsInTurn);
}

void DecryptingTunnel::look_at_first_byte() {
  char byte = 0;
  if (const ssize_t count = peek(box_, byte); count > 0 && byte == kStartOfTls) {
    host_.start_tls(setup_.terminator.connect_to(setup_.origin.host));
    phase_ = Phase::host_handshake;
  } else if (count < 0 && peek(host_, byte) > 0) {
    refuse({http::kUnreadableRule,
            fmt::format("{} spoke first, so it is no web server; keys can be bound, and requests "
                        "limited, only for HTTP",
                        policy::with_port(setup_.origin.host, setup_.origin.port))});
  } else {
    start_relay();
  }
}

void DecryptingTunnel::verify_host() {
  const std::string& host = setup_.origin.host;
  if (host_.shake_hands()) {
    box_.start_tls(setup_.terminator.accept_as(host));
    phase_ = Phase::box_handshake;
    answered_at_ = now();
  } else if (host_.is_tls_error()) {
    const bool is_unknown = contains(host_.error(), "issuer") || contains(host_.error(), "signed");
    refuse({kTlsRule,
            fmt::format(
                "{} can't be verified ({}){}", host, host_.error(),
                is_unknown
                    ? "; if your company signs its certificate, name that authority with --ca-cert"
                    : "")});
  } else if (host_.has_input_ended()) {
    fail("the host ended the TLS handshake");
  }
}

void DecryptingTunnel::answer_box() {
  const std::string& host = setup_.origin.host;
  const bool is_done = box_.shake_hands();
  // Some clients put an IP address there, which is then not a name to compare.
  const std::string name = box_.requested_name();
  if (auto refusal = check_server_name(policy::Address::parse(name) ? "" : name, host)) {
    refuse(std::move(*refusal));
  } else if (is_done) {
    setup_.origin.may_carry_keys = true;
    start_relay();
  } else if (box_.is_tls_error()) {
    refuse({http::kUnreadableRule,
            fmt::format("the server would not let the gate read its connection to {} ({}). If it "
                        "pins certificates or needs HTTP/2, drop --secret-for and network.http "
                        "for that host",
                        host, box_.error())});
  } else if (box_.has_input_ended()) {
    fail("the server ended the TLS handshake");
  }
}

void DecryptingTunnel::start_relay() {
  relay_.emplace(setup_.origin, setup_.rules, setup_.keyring, *setup_.observer);
  phase_ = Phase::relaying;
}

// Returns false if nothing could be read, passed on or written.
bool DecryptingTunnel::relay_once() {
  const bool is_open = relay_->state() == RelayState::open;
  bool has_moved = box_.read(box_buffers_.received, http::Relay::kFullBytes);
  const size_t unread = host_buffers_.received.size();
  has_moved |= is_open && host_.read(host_buffers_.received, http::Relay::kFullBytes);
  received_ += host_buffers_.received.size() - unread;
  box_buffers_.has_ended = box_.has_input_ended();
  host_buffers_.has_ended = host_.has_input_ended();
  host_buffers_.was_reset = !host_.error().empty();
  has_moved |= relay_->pass(box_buffers_, host_buffers_);
  has_moved |= box_.write(box_buffers_.to_send);
  const size_t unsent = host_buffers_.to_send.size();
  has_moved |= host_.write(host_buffers_.to_send);
  sent_ += unsent - host_buffers_.to_send.size();
  if (relay_->state() != RelayState::open) {
    // A socket that is closed with unread bytes is reset, and the box could then lose our answer.
    box_buffers_.received.clear();
    if (relay_->state() == RelayState::closing && box_buffers_.to_send.empty()) box_.end_output();
    return has_moved || is_open;
  }
  if (relay_->has_passed_all_requests() && host_buffers_.to_send.empty()) host_.end_output();
  return has_moved;
}

bool DecryptingTunnel::is_over() {
  if (!relay_) return has_failed();
  const RelayState state = relay_->state();
  const bool has_closed = state == RelayState::closing && box_buffers_.to_send.empty() &&
                          host_buffers_.to_send.empty() && box_.has_input_ended();
  if (!has_closed && state != RelayState::broken && box_.error().empty()) return false;
  // A client that has its whole answer often resets the connection, which is no failure.
  if (!relay_->error().empty()) fail(relay_->error());
  return true;
}

// Node checks a certificate only after the handshake, and then hangs up with no alert.
void DecryptingTunnel::explain_hang_up() {
  if (refusal() || !answered_at_ || now() > *answered_at_ + kHangUpLimit || sent_ > 0 ||
      (relay_ && !relay_->error().empty()) || !box_.has_input_ended())
    return;
  setup_.observer->advise(fmt::format(
      "the server hung up on {} before any request. If it pins certificates, drop --secret-for and "
      "network.http for that host",
      setup_.origin.host));
}

Tunnel::Stage DecryptingTunnel::stage() const {
  if (phase_ == Phase::host_handshake || phase_ == Phase::box_handshake) return Stage::handshake;
  return box_.has_input_ended() || (relay_ && relay_->state() != RelayState::open)
             ? Stage::half_closed
             : Stage::open;
}

void DecryptingTunnel::abort() {
  // A refusal's answer may still be on its way to a box that has ended only its own half.
  if (!relay_ || relay_->state() != RelayState::closing) reset_on_close(box_.socket());
}

}  // namespace box::proxy
