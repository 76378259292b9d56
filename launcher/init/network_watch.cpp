#include "launcher/init/network_watch.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <cstdlib>

#include <sys/stat.h>
#include <cerrno>
#include "launcher/init/syscall_filter.hpp"

namespace box::init {

using Kind = BoxMessage::Kind;

NetworkWatch::NetworkWatch(HostLink& link, const CallListener& calls) : link_(link), calls_(calls) {
  for (const char* port : link.orders().list(Tag::port))
    named_ports_.push_back(static_cast<uint16_t>(atoi(port)));
}

void NetworkWatch::open_named_ports() {
  if (std::exchange(keeps_named_ports_open_, true)) return;
  for (const uint16_t port : named_ports_) ports_.keep_open(port);
}

void NetworkWatch::take_call(const seccomp_notif& request) {
  const auto thread = static_cast<pid_t>(request.pid);
  const Caller caller(thread);
  if (!caller.is_readable() || !is_native(request)) {
    if (calls_.is_waiting(request.id)) open_named_ports();
    return calls_.let_through(request.id);
  }
  const auto descriptor = static_cast<int>(request.data.args[0]);
  sockaddr_in6 given{};
  const size_t size = std::min<size_t>(static_cast<socklen_t>(request.data.args[2]), sizeof given);
  const auto destination =
      caller.read(request.data.args[1], &given, size) ? Endpoint::from(&given, size) : std::nullopt;
  if (!destination || destination->port == 0) return calls_.let_through(request.id);
  if (belongs_to_box(*destination)) {
    if (tried_ports_[destination->port])
      link_.send({.kind = Kind::own_port, .port = destination->port}, {});
    tried_ports_[destination->port] = false;
    return calls_.let_through(request.id);
  }
  const auto socket = caller.tcp_socket(descriptor);
  if (!socket || !link_.reaches_gate() || ports_.is_kept_open(*destination) ||
      std::ranges::count(connected_, socket->inode) > 0)
    return calls_.let_through(request.id);
  tried_ports_[destination->port] = true;
  attempts_.push_back({request.id, thread, descriptor, *socket, *destination});
  link_.send({.kind = Kind::attempt,
              .port = destination->port,
              .id = request.id,
              .address = destination->address},
             {});
}

// A client of "localhost" tries both of its addresses, though the server may listen on only one.
bool NetworkWatch::belongs_to_box(const Endpoint& destination) const {
  if (!destination.is_loopback() || destination.stands_for_name()) return false;
  return std::ranges::any_of(
      std::array{destination.address, Endpoint::kLocalV4, Endpoint::kLocalV6},
      [&](const Endpoint::Address& address) {
        const Endpoint endpoint{address, destination.port};
        return !ports_.listens_at(endpoint) && listeners_.finds(endpoint);
      });
}

void NetworkWatch::add_wanted_events(std::vector<pollfd>& watched) const {
  if (!link_.is_behind()) ports_.add_wanted_events(watched);
}

void NetworkWatch::work(int64_t time) {
  if (!link_.is_behind()) {
    for (auto& [destination, socket] : ports_.accept_all(time))
      pass_connection(destination, std::move(socket));
  }
  while (const auto message = link_.receive()) take_message(*message, time);
  if (link_.reaches_gate()) return;
  for (const Attempt& attempt : std::exchange(attempts_, {})) calls_.let_through(attempt.id);
}

void NetworkWatch::take_message(const BoxMessage& message, int64_t time) {
  if (message.kind == Kind::dial)
    return link_.send({.kind = Kind::dialed, .id = message.id}, dial(message.port));
  if (message.kind == Kind::expect_port) {
    named_ports_.push_back(message.port);
    if (keeps_named_ports_open_) ports_.keep_open(message.port);
    return;
  }
  const auto attempt = std::ranges::find(attempts_, message.id, &Attempt::id);
  if (attempt == attempts_.end()) return;
  message.kind == Kind::take ? connect(*attempt, time) : calls_.let_through(attempt->id);
  attempts_.erase(attempt);
}

void NetworkWatch::connect(const Attempt& attempt, int64_t time) {
  if (!calls_.is_waiting(attempt.id)) return;
  connected_[connected_count_++ % connected_.size()] = attempt.socket.inode;
  if (attempt.destination.is_loopback() && ports_.expect_connection(attempt.destination, time)) {
    calls_.let_through(attempt.id);
  } else {
    swap_socket(attempt);
  }
}

// The caller's socket is replaced by one that is connected already. That loses the socket's
// options, so it is done only where the kernel could not bring the connection to us.
void NetworkWatch::swap_socket(const Attempt& attempt) {
  GatePorts::Pair pair = ports_.make_pair(attempt.socket.family);
  if (!pair.callers) return calls_.answer(attempt.id, -EADDRNOTAVAIL);
  const int flags = Caller(attempt.thread).flags_of(attempt.descriptor);
  const int on = 1;
  setsockopt(pair.callers.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  fcntl(pair.callers.get(), F_SETFL, flags & O_NONBLOCK);
  struct stat status {};
  fstat(pair.callers.get(), &status);
  connected_[connected_count_++ % connected_.size()] = status.st_ino;
  const int given = calls_.give(attempt.id, pair.callers, flags, attempt.descriptor);
  pair.callers = Descriptor();
  calls_.answer(attempt.id, std::min(given, 0));
  if (given >= 0) pass_connection(attempt.destination, std::move(pair.gates));
}

Descriptor NetworkWatch::dial(uint16_t port) const {
  const Endpoint v4{Endpoint::kLocalV4, port};
  const Endpoint v6{Endpoint::kLocalV6, port};
  const Endpoint& target = !listeners_.finds(v4) && listeners_.finds(v6) ? v6 : v4;
  // A port of ours would lead straight out of the box again.
  if (ports_.listens_at(target)) return {};
  return target.connect(target.family(), SOCK_STREAM | SOCK_NONBLOCK);
}

void NetworkWatch::pass_connection(const Endpoint& destination, Descriptor socket) {
  link_.send({.kind = Kind::connection, .port = destination.port, .address = destination.address},
             std::move(socket));
}

}  // namespace box::init
