#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "policy/refusal.hpp"

namespace box::proxy {

inline constexpr size_t kMaxHelloBytes = size_t{32} << 10;

// Says whether the first bytes of a connection are a TLS ClientHello, and for which server.
struct TlsHello {
  enum class Kind { undecided, not_tls, hello, malformed };

  static TlsHello of(std::string_view bytes);

  Kind kind = Kind::undecided;
  std::string server_name;  // This is empty unless a hello names a server.
};

// A refusal has this rule if a TLS handshake is not for the allowed host, or can't be trusted.
inline constexpr const char* kTlsRule = "network.tls";

// Returns a refusal if a hello names a server other than the host that was connected to.
std::optional<policy::Refusal> check_server_name(std::string_view server_name,
                                                 std::string_view host);

}  // namespace box::proxy
