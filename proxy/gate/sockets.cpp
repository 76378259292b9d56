#include "proxy/gate/sockets.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/os/system.hpp"

namespace box::proxy {
namespace {

// Calls connect() or bind(), which take the same arguments.
template <typename Call>
int call_with_address(const Call& call, const Fd& socket, const policy::Address& address,
                      uint16_t port) {
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port)};
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  v4.sin_addr.s_addr = htonl(address.v4_number());
  std::memcpy(&v6.sin6_addr, address.bytes.data(), sizeof v6.sin6_addr);
  return address.is_v4() ? call(socket.get(), reinterpret_cast<sockaddr*>(&v4), sizeof v4)
                         : call(socket.get(), reinterpret_cast<sockaddr*>(&v6), sizeof v6);
}

// Until it listens, such a socket keeps no other program from the port.
Fd bind_reusing(const policy::Address& address, uint16_t port) {
  Fd socket = stream_socket(address.is_v4() ? AF_INET : AF_INET6);
  if (!socket) return socket;
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (call_with_address(::bind, socket, address, port) != 0) socket.close();
  return socket;
}

Fd bound_socket(const policy::Address& address, uint16_t port) {
  // macOS lets a socket take one address from a program that listens on all of them.
  if (kIsMacOs) {
    const auto all = policy::Address::parse(address.is_v4() ? "0.0.0.0" : "::");
    if (!all || !bind_reusing(*all, port)) return {};
  }
  return bind_reusing(address, port);
}

}  // namespace

Fd start_connecting(const policy::Address& address, uint16_t port) {
  Fd socket = stream_socket(address.is_v4() ? AF_INET : AF_INET6);
  if (socket && call_with_address(::connect, socket, address, port) != 0 && errno != EINPROGRESS)
    socket.close();
  return socket;
}

Fd start_listening(const policy::Address& address, uint16_t port) {
  Fd socket = bound_socket(address, port);
  if (socket && ::listen(socket.get(), SOMAXCONN) != 0) socket.close();
  return socket;
}

bool is_unused_on_loopback(uint16_t port) {
  return std::ranges::all_of(policy::loopback_addresses(), [&](const policy::Address& address) {
    // The machine may have no IPv6.
    return bound_socket(address, port) || (!address.is_v4() && errno != EADDRINUSE);
  });
}

void send_without_delay(int socket) {
  const int on = 1;
  ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void reset_on_close(int socket) {
  const linger at_once{1, 0};
  ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

void reset_connection(Fd socket) {
  reset_on_close(socket.get());
}

bool peer_has_closed(int socket) {
  return writer_has_left(socket);
}

}  // namespace box::proxy
