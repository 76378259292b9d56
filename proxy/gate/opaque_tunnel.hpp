#pragma once

#include "base/os/fd.hpp"
#include "proxy/gate/tunnel.hpp"

namespace box::proxy {

// Relays a connection's bytes as they are. A side's bytes are only peeked at until the other has
// taken them, so the kernel does the buffering and a slow reader slows its writer.
class OpaqueTunnel final : public Tunnel {
 public:
  // A TLS hello from the caller must be for `host_name`, unless that is empty.
  OpaqueTunnel(Loop& loop, Fd caller, Fd callee, std::string host_name, Callback on_done);

  void abort() override;
  uint64_t sent() const override { return caller_.moved; }
  uint64_t received() const override { return callee_.moved; }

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

  Stage stage() const override;
  void on_ready();
  void check_hello();
  void move(End& from, End& to);
  size_t send(End& from, End& to, std::string_view bytes);
  void note_error();

  End caller_;
  End callee_;
  std::string host_name_;
  bool checked_;
};

}  // namespace box::proxy
