#pragma once

#include <memory>
#include <optional>

#include "proxy/gate/http/relay.hpp"
#include "proxy/gate/tls/stream.hpp"
#include "proxy/gate/tls/terminator.hpp"
#include "proxy/gate/tunnel.hpp"

namespace box::proxy {

// Relays a connection as HTTP. If the box speaks TLS, this ends that and speaks TLS onward itself.
class DecryptingTunnel final : public Tunnel {
 public:
  // The references must outlive the tunnel.
  struct Setup {
    http::Origin origin;
    const policy::HttpRules& rules;
    const Keyring& keyring;
    tls::Terminator& terminator;
    std::unique_ptr<http::Observer> observer;
  };

  DecryptingTunnel(Loop& loop, Fd box, Fd host, Setup setup, Callback on_done);

  void abort() override;
  uint64_t sent() const override { return sent_; }
  uint64_t received() const override { return received_; }

 private:
  // The host is verified before the box is answered, so the box never trusts a false one.
  enum class Phase { first_byte, host_handshake, box_handshake, relaying };

  Stage stage() const override;
  void on_ready();
  void look_at_first_byte();
  void verify_host();
  void answer_box();
  void start_relay();
  bool relay_once();
  bool is_over();
  void explain_hang_up();

  Setup setup_;
  tls::Stream box_;
  tls::Stream host_;
  Phase phase_ = Phase::first_byte;
  std::optional<Instant> answered_at_;  // The gate began its handshake with the box then.
  http::Buffers box_buffers_;
  http::Buffers host_buffers_;
  std::optional<http::Relay> relay_;
  uint64_t sent_ = 0;
  uint64_t received_ = 0;
};

}  // namespace box::proxy
