#include "proxy/gate/tunnel.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/os/system.hpp"
#include "policy/network.hpp"
#include "proxy/gate/sockets.hpp"
#include "proxy/gate/tls_hello.hpp"

namespace box::proxy {
namespace {

using namespace std::chrono_literals;

// One step each way a turn, so that a bulk transfer never keeps tool calls waiting.
constexpr size_t kStepBytes = size_t{256} << 10;
constexpr Milliseconds kQuietTick = 30s;
constexpr Milliseconds kHalfClosedLimit = 10min;
constexpr Milliseconds kIdleLimit = 2h;

std::span<char> step_buffer() {
  static std::array<char, kStepBytes> buffer;  // One loop, and nothing stays in it.
  return buffer;
}

}  // namespace

Tunnel::End::End(Loop& loop, Fd socket, Callback on_ready)
    : fd(std::move(socket)), watch(loop, fd.get(), std::move(on_ready)) {
  const int on = 1;
  ::setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  watch.wait(FdWatch::For::reading);
}

Tunnel::Tunnel(Loop& loop, Fd caller, Fd callee, std::string host_name, Callback on_done)
    : loop_(loop),
      caller_(loop, std::move(caller), [this] { on_ready(); }),
      callee_(loop, std::move(callee), [this] { on_ready(); }),
      host_name_(std::move(host_name)),
      on_done_(std::move(on_done)),
      checked_(host_name_.empty()),
      quiet_(loop, [this] { on_quiet(); }) {
  quiet_.start(kQuietTick);
}

void Tunnel::on_ready() {
  had_traffic_ = true;
  if (!checked_) check_hello();
  if (checked_) move(caller_, callee_);
  // Some servers speak first.
  if (!refusal_) move(callee_, caller_);
  if (refusal_ || !error_.empty() || (caller_.ended && callee_.ended)) {
    finish();
    return;
  }
  caller_.watch.wait(!caller_.ended && !callee_.full, caller_.full);
  callee_.watch.wait(!callee_.ended && !caller_.full, callee_.full);
}

void Tunnel::check_hello() {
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
    refusal_ = {
        "network.tls",
        fmt::format("a connection to {} opened with a TLS hello that can't be read", host_name_)};
  } else if (!hello.server_name.empty() && policy::host_name(hello.server_name) != host_name_) {
    refusal_ = {"network.tls", fmt::format("a connection to {} opened with a TLS hello for {}",
                                           host_name_, head(hello.server_name, 253))};
  } else {
    checked_ = hello.kind != TlsHello::Kind::undecided || count == 0;
  }
}

void Tunnel::move(End& from, End& to) {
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

size_t Tunnel::send(End& from, End& to, std::string_view bytes) {
  const ssize_t count = ::send(to.fd.get(), bytes.data(), bytes.size(), 0);
  if (count < 0) note_error();
  const size_t taken = std::max<ssize_t>(count, 0);
  to.full = taken < bytes.size();
  from.moved += taken;
  return taken;
}

void Tunnel::note_error() {
  if (errno != EAGAIN && errno != EINTR && error_.empty()) error_ = errno_text();
}

void Tunnel::on_quiet() {
  quiet_for_ = std::exchange(had_traffic_, false) ? 0ms : quiet_for_ + kQuietTick;
  const bool in_hello = !checked_ && !caller_.held.empty();
  if (quiet_for_ < (in_hello                         ? kQuietTick
                    : caller_.ended || callee_.ended ? kHalfClosedLimit
                                                     : kIdleLimit)) {
    quiet_.start(kQuietTick);
    return;
  }
  error_ = "timed out";
  finish();
}

void Tunnel::abort() {
  reset_on_close(caller_.fd.get());
}

void Tunnel::finish() {
  // If the caller itself broke off, the callee may still be reading what it was sent.
  if (refusal_ || !error_.empty()) abort();
  loop_.post(lifetime_, on_done_);
}

}  // namespace box::proxy
