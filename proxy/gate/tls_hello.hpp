#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace box::proxy {

inline constexpr size_t kMaxHelloBytes = size_t{32} << 10;

// What the first bytes of a connection turn out to be.
struct Handshake {
  enum class Kind { undecided, not_tls, hello, malformed };

  static Handshake of(std::string_view bytes);

  Kind kind = Kind::undecided;
  std::string server_name;  // Of a hello; empty if it names none.
};

}  // namespace box::proxy
