#include "launcher/init/endpoint.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "proxy/gate/box_messages.hpp"

namespace box::init {
namespace {

constexpr size_t kV4Offset = 12;

// Holds an endpoint in the form that system calls take.
struct SocketAddress {
  SocketAddress(const Endpoint& endpoint, int family)
      : v4{.sin_family = AF_INET, .sin_port = htons(endpoint.port)},
        v6{.sin6_family = AF_INET6, .sin6_port = htons(endpoint.port)},
        size(family == AF_INET ? sizeof v4 : sizeof v6) {
    memcpy(&v4.sin_addr, &endpoint.address[kV4Offset], sizeof v4.sin_addr);
    memcpy(&v6.sin6_addr, endpoint.address.data(), sizeof v6.sin6_addr);
  }

  const sockaddr* get() const {
    return size == sizeof v4 ? reinterpret_cast<const sockaddr*>(&v4)
                             : reinterpret_cast<const sockaddr*>(&v6);
  }

  sockaddr_in v4;
  sockaddr_in6 v6;
  socklen_t size;
};

template <typename Query>
Endpoint end_of(const Descriptor& socket, const Query& query) {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  query(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return Endpoint::from(&address, size).value_or(Endpoint());
}

}  // namespace

std::optional<Endpoint> Endpoint::from(const void* socket_address, size_t size) {
  sockaddr_in v4{};
  sockaddr_in6 v6{};
  memcpy(&v4, socket_address, std::min(size, sizeof v4));
  memcpy(&v6, socket_address, std::min(size, sizeof v6));
  Endpoint endpoint{kAnyV4, ntohs(v4.sin_port)};
  if (v4.sin_family == AF_INET && size >= sizeof v4) {
    memcpy(&endpoint.address[kV4Offset], &v4.sin_addr, sizeof v4.sin_addr);
  } else if (v6.sin6_family == AF_INET6 && size >= offsetof(sockaddr_in6, sin6_scope_id)) {
    memcpy(endpoint.address.data(), &v6.sin6_addr, sizeof v6.sin6_addr);
  } else {
    return std::nullopt;
  }
  if (endpoint.address == kAnyV4) endpoint.address = kLocalV4;
  if (endpoint.address == Address{}) endpoint.address = kLocalV6;
  return endpoint;
}

Endpoint Endpoint::local_end(const Descriptor& socket) {
  return end_of(socket, getsockname);
}

Endpoint Endpoint::far_end(const Descriptor& socket) {
  return end_of(socket, getpeername);
}

bool Endpoint::is_v4() const {
  return std::equal(address.begin(), address.begin() + kV4Offset, kAnyV4.begin());
}

bool Endpoint::is_loopback() const {
  return is_v4() ? address[kV4Offset] == kLocalV4[kV4Offset] : address == kLocalV6;
}

bool Endpoint::stands_for_name() const {
  const uint32_t v4 = ntohl(SocketAddress(*this, AF_INET).v4.sin_addr.s_addr);
  return is_v4() && v4 - proxy::kFirstNameAddress < proxy::kNameAddresses;
}

int Endpoint::family() const {
  return is_v4() ? AF_INET : AF_INET6;
}

Descriptor Endpoint::bind(int type) const {
  Descriptor bound(socket(family(), type | SOCK_CLOEXEC, 0));
  const SocketAddress here(*this, family());
  const bool listens = (type & SOCK_STREAM) != 0;
  const int on = 1;
  // Earlier connections to this port may still be open.
  if (listens) setsockopt(bound.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(bound.get(), here.get(), here.size) != 0 ||
      (listens && listen(bound.get(), SOMAXCONN) != 0))
    return {};
  return bound;
}

Descriptor Endpoint::connect(int socket_family, int type) const {
  Descriptor connected(socket(socket_family, type | SOCK_CLOEXEC, 0));
  const SocketAddress there(*this, socket_family);
  if (::connect(connected.get(), there.get(), there.size) != 0 && errno != EINPROGRESS) return {};
  return connected;
}

void Endpoint::send_datagram(int socket, std::string_view bytes) const {
  const SocketAddress there(*this, family());
  sendto(socket, bytes.data(), bytes.size(), MSG_DONTWAIT, there.get(), there.size);
}

}  // namespace box::init
