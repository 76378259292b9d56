#include "proxy/gate/passed_sockets.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/os/linux.hpp"

namespace box::proxy {
namespace {

constexpr size_t kMaxQueryBytes = 1500;

sockaddr_in local_end(int socket) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  return address;
}

void check_sockets(const std::vector<Fd>& sockets, const std::vector<uint16_t>& ports) {
  bool right = sockets.size() == ports.size() + 1 && is_ipv4_socket(sockets[0].get(), IPPROTO_UDP);
  for (size_t at = 0; right && at < ports.size(); ++at) {
    const int listener = sockets[at + 1].get();
    right = is_ipv4_socket(listener, IPPROTO_TCP) && socket_option(listener, SO_ACCEPTCONN) == 1 &&
            ntohs(local_end(listener).sin_port) == ports[at];
  }
  if (!right) throw Failure("the container did not pass the sockets that its gate needs");
}

}  // namespace

PassedSockets::PassedSockets(Loop& loop, std::vector<Fd> sockets,
                             const std::vector<uint16_t>& ports)
    : resume_(loop, [this] { watch_all(); }) {
  check_sockets(sockets, ports);
  for (size_t at = 0; at < sockets.size(); ++at) {
    Socket& socket = sockets_.emplace_back(Socket{std::move(sockets[at])});
    const uint16_t port = at == 0 ? 0 : ports[at - 1];
    socket.watch.emplace(loop, socket.fd.get(), [this, &socket, port] {
      // libuv stops watching after an error, such as a datagram's that came back.
      socket.watch->wait(FdWatch::For::reading);
      port == 0 ? reply_to_query(socket.fd.get()) : accept(socket, port);
    });
  }
}

void PassedSockets::start(Events events) {
  events_ = std::move(events);
  watch_all();
}

void PassedSockets::watch_all() {
  for (Socket& socket : sockets_) socket.watch->wait(FdWatch::For::reading);
}

void PassedSockets::reply_to_query(int socket) const {
  std::array<char, kMaxQueryBytes> packet{};
  sockaddr_in asker{};
  socklen_t size = sizeof asker;
  auto* from = reinterpret_cast<sockaddr*>(&asker);
  const ssize_t count = ::recvfrom(socket, packet.data(), packet.size(), 0, from, &size);
  const auto query =
      count > 0 ? DnsQuery::parse({packet.data(), static_cast<size_t>(count)}) : std::nullopt;
  if (!query) return;
  const std::string reply = events_.on_query(*query);
  ::sendto(socket, reply.data(), reply.size(), 0, from, size);
}

void PassedSockets::accept(Socket& listener, uint16_t port) {
  if (Fd box = accept_connection(listener.fd.get())) {
    const uint32_t address = ntohl(local_end(box.get()).sin_addr.s_addr);
    events_.on_connection(std::move(box), address, port);
  } else if (errno != EAGAIN && errno != ECONNABORTED) {
    // Out of descriptors, most likely. The listener stays ready, so we would spin.
    listener.watch->wait(FdWatch::For::nothing);
    resume_.start(Milliseconds(100));
  }
}

}  // namespace box::proxy
