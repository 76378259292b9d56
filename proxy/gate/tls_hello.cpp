#include "proxy/gate/tls_hello.hpp"

#include <fmt/format.h>

#include "base/text/text.hpp"
#include "policy/host_rule.hpp"
#include "proxy/gate/wire.hpp"

namespace box::proxy {
namespace {

constexpr char kAlertRecord = 21;
constexpr char kHandshakeRecord = 22;
constexpr size_t kClientHello = 1;
constexpr size_t kServerNameExtension = 0;

// RFC 8446, section 4.1.2, and RFC 6066, section 3.
TlsHello read_hello(std::string_view body) {
  WireReader hello(body);
  hello.take(2 + 32);  // Version and random.
  hello.counted(1);    // Session.
  hello.counted(2);    // Ciphers.
  hello.counted(1);    // Compression.
  WireReader extensions(hello.rest().empty() ? "" : hello.counted(2));
  TlsHello handshake{TlsHello::Kind::hello};
  while (!extensions.rest().empty()) {
    const size_t type = extensions.number(2);
    WireReader data(extensions.counted(2));
    if (type != kServerNameExtension) continue;
    // With two names, a server might heed the one that we did not.
    WireReader names(data.counted(2));
    if (!handshake.server_name.empty() || names.number(1) != 0) return {TlsHello::Kind::malformed};
    handshake.server_name = names.counted(2);
    if (handshake.server_name.empty() || !names.rest().empty() || !data.rest().empty())
      return {TlsHello::Kind::malformed};
  }
  return hello.ok() && extensions.ok() && hello.rest().empty()
             ? handshake
             : TlsHello{TlsHello::Kind::malformed};
}

}  // namespace

TlsHello TlsHello::of(std::string_view bytes) {
  if (bytes.empty()) return {};
  const bool record = bytes[0] == kHandshakeRecord || bytes[0] == kAlertRecord;
  // Some servers take any low number for a record's version, not only 3.
  if (!record || (bytes.size() > 1 && static_cast<unsigned char>(bytes[1]) >= 0x10))
    return {TlsHello::Kind::not_tls};
  // A hello may be cut across any number of records.
  std::string handshake;
  for (WireReader records(bytes); !records.rest().empty();) {
    const bool is_handshake = records.number(1) == kHandshakeRecord;
    records.take(2);
    handshake += records.counted(2);
    if (!records.ok()) break;
    if (!is_handshake) return {TlsHello::Kind::malformed};
    WireReader message(handshake);
    const size_t type = message.number(1);
    const std::string_view body = message.counted(3);
    if (message.ok())
      return type == kClientHello ? read_hello(body) : TlsHello{TlsHello::Kind::malformed};
  }
  return {bytes.size() < kMaxHelloBytes ? TlsHello::Kind::undecided : TlsHello::Kind::malformed};
}

std::optional<policy::Refusal> check_server_name(std::string_view server_name,
                                                 std::string_view host) {
  if (server_name.empty() || policy::host_name(server_name) == host) return std::nullopt;
  return policy::Refusal{kTlsRule, fmt::format("a connection to {} opened with a TLS hello for {}",
                                               host, head(server_name, 253))};
}

}  // namespace box::proxy
