#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/loop/loop.hpp"
#include "policy/refusal.hpp"

namespace box::proxy {

// Relays one connection between a caller and a callee, until both have ended it or it has been
// quiet for too long. The two kinds differ in whether they read what passes.
class Tunnel {
 public:
  Tunnel(const Tunnel&) = delete;
  Tunnel& operator=(const Tunnel&) = delete;
  virtual ~Tunnel() = default;

  // Makes the caller see a reset when the tunnel is destroyed.
  virtual void abort() = 0;
  // These two count the bytes that went to the callee and came from it.
  virtual uint64_t sent() const = 0;
  virtual uint64_t received() const = 0;

  const std::string& error() const { return error_; }
  const std::optional<policy::Refusal>& refusal() const { return refusal_; }

 protected:
  // Says what a connection is waiting for, which decides how long it may be quiet.
  enum class Stage { handshake, open, half_closed };

  // `on_done` is posted once, and may destroy the tunnel.
  Tunnel(Loop& loop, Callback on_done);

  virtual Stage stage() const = 0;
  void note_traffic() { had_traffic_ = true; }
  // Each of these two keeps its first cause. The caller then sees a reset at the end.
  void fail(std::string error);
  void refuse(policy::Refusal refusal);
  bool has_failed() const { return refusal_ || !error_.empty(); }
  void finish();

 private:
  void on_quiet();

  Loop& loop_;
  Lifetime lifetime_;
  Callback on_done_;
  bool had_traffic_ = false;
  Milliseconds quiet_for_{};
  std::string error_;
  std::optional<policy::Refusal> refusal_;
  Timer quiet_;
};

}  // namespace box::proxy
