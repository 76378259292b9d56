#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace box::proxy {

inline constexpr size_t kMaxHelloBytes = size_t{32} << 10;

// Says whether the first bytes of a connection are a TLS ClientHello, and for which server.
struct TlsHello {
  enum class Kind { undecided, not_tls, hello, malformed };

  static TlsHello of(std::string_view bytes);

  Kind kind = Kind::undecided;
  std::string server_name;  // This is empty unless a hello names a server.
};

}  // namespace box::proxy
