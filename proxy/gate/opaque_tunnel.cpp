#include "proxy/gate/opaque_tunnel.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "proxy/gate/sockets.hpp"
#include "proxy/gate/tls_hello.hpp"

namespace box::proxy {
namespace {

// One step each way a turn, so that a bulk transfer never keeps tool calls waiting.
constexpr size_t kStepBytes = size_t{256} << 10;

std::span<char> step_buffer() {
  static std::array<char, kStepBytes> buffer;  // One loop, and nothing stays in it.
  return buffer;
}

}  // namespace

OpaqueTunnel::End::End(Loop& loop, Fd socket, Callback on_ready)
    : fd(std::move(socket)), watch(loop, fd.get(), std::move(on_ready)) {
  send_without_delay(fd.get());
  watch.wait(FdWatch::For::reading);
}

OpaqueTunnel::OpaqueTunnel(Loop& loop, Fd caller, Fd callee, std::string host_name,
                           Callback on_done)
    : Tunnel(loop, std::move(on_done)),
      caller_(loop, std::move(caller), [this] { on_ready(); }),
      callee_(loop, std::move(callee), [this] { on_ready(); }),
      host_name_(std::move(host_name)),
      checked_(host_name_.empty()) {}

void OpaqueTunnel::on_ready() {
  note_traffic();
  if (!checked_) check_hello();
  if (checked_) move(caller_, callee_);
  // Some servers speak first.
  if (!refusal()) move(callee_, caller_);
  if (has_failed() || (caller_.ended && callee_.ended)) {
    finish();
    return;
  }
  caller_.watch.wait(!caller_.ended && !callee_.full, caller_.full);
  callee_.watch.wait(!callee_.ended && !caller_.full, callee_.full);
}

void OpaqueTunnel::check_hello() {
  const std::span<char> buffer = step_buffer();
  const ssize_t count = ::recv(caller_.fd.get(), buffer.data(), kMaxHelloBytes, 0);
  if (count < 0) {
    note_error();
    return;
  }
  caller_.held.append(buffer.data(), count);
  const TlsHello hello = TlsHello::of(caller_.held);
  const bool cut_short =
      hello.kind == TlsHello::Kind::undecided && count == 0 && caller_.held.size() > 1;
  if (hello.kind == TlsHello::Kind::malformed || cut_short) {
    refuse({kTlsRule, fmt::format("a connection to {} opened with a TLS hello that can't be read",
                                  host_name_)});
  } else if (auto refusal = check_server_name(hello.server_name, host_name_)) {
    refuse(std::move(*refusal));
  } else {
    checked_ = hello.kind != TlsHello::Kind::undecided || count == 0;
  }
}

void OpaqueTunnel::move(End& from, End& to) {
  if (from.ended) return;
  if (!from.held.empty()) {
    from.held.erase(0, send(from, to, from.held));
    from.held.shrink_to_fit();
    return;
  }
  const std::span<char> buffer = step_buffer();
  const ssize_t count = ::recv(from.fd.get(), buffer.data(), buffer.size(), MSG_PEEK);
  if (count > 0) {
    discard_received(from.fd.get(),
                     buffer.first(send(from, to, {buffer.data(), static_cast<size_t>(count)})));
  } else if (count == 0) {
    from.ended = true;
    ::shutdown(to.fd.get(), SHUT_WR);
  } else {
    note_error();
  }
}

size_t OpaqueTunnel::send(End& from, End& to, std::string_view bytes) {
  const ssize_t count = ::send(to.fd.get(), bytes.data(), bytes.size(), 0);
  if (count < 0) note_error();
  const size_t taken = std::max<ssize_t>(count, 0);
  to.full = taken < bytes.size();
  from.moved += taken;
  return taken;
}

void OpaqueTunnel::note_error() {
  if (errno != EAGAIN && errno != EINTR) fail(errno_text());
}

Tunnel::Stage OpaqueTunnel::stage() const {
  if (!checked_ && !caller_.held.empty()) return Stage::handshake;
  return caller_.ended || callee_.ended ? Stage::half_closed : Stage::open;
}

void OpaqueTunnel::abort() {
  reset_on_close(caller_.fd.get());
}

}  // namespace box::proxy
