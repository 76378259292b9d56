#include "proxy/gate/tunnel.hpp"

#include <utility>

namespace box::proxy {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds kQuietTick = 30s;
constexpr Milliseconds kHalfClosedLimit = 10min;
constexpr Milliseconds kIdleLimit = 2h;

}  // namespace

Tunnel::Tunnel(Loop& loop, Callback on_done)
    : loop_(loop), on_done_(std::move(on_done)), quiet_(loop, [this] { on_quiet(); }) {
  quiet_.start(kQuietTick);
}

void Tunnel::fail(std::string error) {
  if (error_.empty()) error_ = std::move(error);
}

void Tunnel::refuse(policy::Refusal refusal) {
  if (!refusal_) refusal_ = std::move(refusal);
}

void Tunnel::on_quiet() {
  quiet_for_ = std::exchange(had_traffic_, false) ? 0ms : quiet_for_ + kQuietTick;
  if (quiet_for_ < (stage() == Stage::handshake     ? kQuietTick
                    : stage() == Stage::half_closed ? kHalfClosedLimit
                                                    : kIdleLimit)) {
    quiet_.start(kQuietTick);
    return;
  }
  fail("timed out");
  finish();
}

void Tunnel::finish() {
  // If the caller itself broke off, the callee may still be reading what it was sent.
  if (has_failed()) abort();
  loop_.post(lifetime_, on_done_);
}

}  // namespace box::proxy
