#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace box::policy {

// Describes an attempt that the gate did not let through, for the sentence that a failed call gets.
struct Blocked {
  enum class Cause {
    unpermitted,  // `mcp-box allow` would let it through.
    held,         // The same holds, and the user is being asked.
    declined,     // The same holds, but the user has said no.
    forbidden,    // No grant would help. `reason` says what would.
    none,         // The host has been reached since, so earlier attempts no longer count.
  };

  // Fills in an unknown port, if the text mentions the host as HOST:PORT. A name that is refused
  // never resolves, so the box does not get as far as naming a port.
  void find_port_in(std::string_view text);

  std::string host;
  uint16_t port = 0;
  Cause cause = Cause::unpermitted;
  std::string reason;
  std::string_view what = "a connection";  // The sentence names this, if the cause is `forbidden`.
};

// Keeps the latest news of the first few hosts that were blocked during a call.
class BlockedAttempts {
 public:
  void note(Blocked blocked);
  bool empty() const { return all_.empty(); }
  // Returns one sentence that says what was blocked and how to allow it. `when` is a phrase such as
  // "during this call". This must not be empty.
  std::string hint(const std::string& sandbox_name, std::string_view when) const;

 private:
  std::vector<Blocked> all_;
};

}  // namespace box::policy
