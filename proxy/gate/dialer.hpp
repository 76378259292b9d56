#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "base/loop/lookup.hpp"
#include "base/os/fd.hpp"
#include "policy/network.hpp"
#include "proxy/gate/web_proxy.hpp"

namespace box::proxy {

// Reaches an allowed host from this machine: resolves its name now, drops the addresses that policy
// refuses, and tries the others in turn.
class Dialer {
 public:
  struct Outcome {
    Fd socket;            // This is open if a connection was made.
    std::string address;  // This is the last address that was dialled.
    bool is_by_proxy = false;
    std::optional<policy::Refusal> refusal;
    std::string error;
  };

  // This is called before the first address is dialled. It returns a reason to forbid that.
  using BeforeDialing =
      std::function<std::optional<std::string>(const Strings& addresses, bool by_proxy)>;

  // `on_done` is posted once, and may destroy the dialer.
  Dialer(Loop& loop, const policy::NetworkAccess& access, const std::optional<WebProxy>& proxy,
         std::string host, uint16_t port, BeforeDialing before_dialing,
         std::function<void(Outcome)> on_done);

 private:
  void start();
  void on_resolved(const std::vector<policy::Address>& addresses);
  void resolve(const std::string& name, void (Dialer::*next)(const std::vector<policy::Address>&));
  void dial_all(const std::vector<policy::Address>& addresses);
  void dial_next();
  void on_connected();
  void on_proxy_reply();
  void fail_attempt(const std::string& error);
  void finish();

  Loop& loop_;
  const policy::NetworkAccess& access_;
  const std::optional<WebProxy>& proxy_;
  std::string host_;
  uint16_t port_;
  BeforeDialing before_dialing_;
  std::function<void(Outcome)> on_done_;
  Outcome outcome_;
  std::deque<policy::Address> untried_;
  std::string proxy_reply_;
  std::optional<Lookup> lookup_;
  std::optional<FdWatch> watch_;
  Lifetime lifetime_;
  Timer deadline_;
};

}  // namespace box::proxy
