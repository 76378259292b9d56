#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/loop/loop.hpp"
#include "base/os/fd.hpp"
#include "policy/refusal.hpp"

namespace box::proxy {

// Relays one connection. A side's bytes are only peeked at until the other has taken them, so the
// kernel does the buffering and a slow reader slows its writer.
class Tunnel {
 public:
  // A TLS hello from the caller must be for `host_name`, unless that is empty. `on_done` is posted
  // once, and may destroy the tunnel.
  Tunnel(Loop& loop, Fd caller, Fd callee, std::string host_name, Callback on_done);

  // Makes the caller see a reset when the tunnel is destroyed.
  void abort();

  uint64_t sent() const { return caller_.moved; }
  uint64_t received() const { return callee_.moved; }
  const std::string& error() const { return error_; }
  const std::optional<policy::Refusal>& refusal() const { return refusal_; }

 private:
  struct End {
    End(Loop& loop, Fd socket, Callback on_ready);

    Fd fd;
    FdWatch watch;
    std::string held;  // These bytes were read from it, and not yet passed on.
    uint64_t moved = 0;
    bool ended = false;
    bool full = false;  // It can't be written to now.
  };

  void on_ready();
  void check_hello();
  void move(End& from, End& to);
  size_t send(End& from, End& to, std::string_view bytes);
  void note_error();
  void on_quiet();
  void finish();

  Loop& loop_;
  Lifetime lifetime_;
  End caller_;
  End callee_;
  std::string host_name_;
  Callback on_done_;
  bool checked_;
  bool had_traffic_ = false;
  Milliseconds quiet_for_{};
  std::string error_;
  std::optional<policy::Refusal> refusal_;
  Timer quiet_;
};

}  // namespace box::proxy
