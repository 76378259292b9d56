#include "proxy/gate/loopback_pair.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/os/system.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::proxy {
namespace {

// Linux has connected the two before connect() returns. Other kernels take a moment.
constexpr int kHandshakeMilliseconds = 1000;

template <typename Query>
sockaddr_in address_of(const Fd& socket, const Query& query) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  query(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

}  // namespace

LoopbackPair loopback_pair() {
  const policy::Address loopback = policy::Address::parse("127.0.0.1").value();
  const Fd listener = start_listening(loopback, 0);
  if (!listener) return {};
  Fd caller = start_connecting(loopback, ntohs(address_of(listener, ::getsockname).sin_port));
  pollfd arrival{.fd = listener.get(), .events = POLLIN};
  if (!caller || ::poll(&arrival, 1, kHandshakeMilliseconds) != 1) return {};
  Fd callee = accept_connection(listener.get());
  // Another program of this machine may have connected first.
  const sockaddr_in sent_from = address_of(caller, ::getsockname);
  const sockaddr_in came_from = address_of(callee, ::getpeername);
  if (came_from.sin_port != sent_from.sin_port ||
      came_from.sin_addr.s_addr != sent_from.sin_addr.s_addr)
    return {};
  const int on = 1;
  for (const int socket : {caller.get(), callee.get()})
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return {std::move(caller), std::move(callee)};
}

}  // namespace box::proxy
