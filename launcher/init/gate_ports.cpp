#include "launcher/init/gate_ports.hpp"

#include <sys/socket.h>

#include <algorithm>

namespace box::init {
namespace {

// The caller may be killed before it connects.
constexpr int64_t kPatienceMilliseconds = 5000;

Descriptor accept_from(const Descriptor& listener) {
  return Descriptor(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

}  // namespace

bool GatePorts::expect_connection(const Endpoint& endpoint, int64_t time) {
  auto port = std::ranges::find(ports_, endpoint, &Port::endpoint);
  if (port == ports_.end()) {
    Descriptor listener = endpoint.bind(SOCK_STREAM | SOCK_NONBLOCK);
    if (!listener) return false;
    port = ports_.insert(ports_.end(), {endpoint, std::move(listener)});
  }
  ++port->expected;
  port->deadline = time + kPatienceMilliseconds;
  return true;
}

void GatePorts::keep_open(uint16_t port) {
  const Endpoint everywhere{Endpoint::kAnyV4, port};
  if (Descriptor listener = everywhere.bind(SOCK_STREAM | SOCK_NONBLOCK))
    ports_.push_back({everywhere, std::move(listener), 1});
}

bool GatePorts::is_kept_open(const Endpoint& endpoint) const {
  return endpoint.is_v4() && endpoint.is_loopback() &&
         std::ranges::count(ports_, Endpoint{Endpoint::kAnyV4, endpoint.port}, &Port::endpoint) > 0;
}

bool GatePorts::listens_at(const Endpoint& endpoint) const {
  return is_kept_open(endpoint) || std::ranges::count(ports_, endpoint, &Port::endpoint) > 0;
}

std::vector<GatePorts::Accepted> GatePorts::accept_all(int64_t time) {
  std::vector<Accepted> accepted;
  for (Port& port : ports_) {
    Descriptor socket = accept_from(port.listener);
    if (!socket) continue;
    if (port.endpoint.address != Endpoint::kAnyV4) --port.expected;
    accepted.push_back({Endpoint::local_end(socket), std::move(socket)});
  }
  std::erase_if(ports_,
                [&](const Port& port) { return port.expected == 0 || port.deadline < time; });
  return accepted;
}

// Both calls block, but only for as long as the kernel takes to connect two of its own sockets.
GatePorts::Pair GatePorts::make_pair(int family) {
  if (!pair_listener_) pair_listener_ = Endpoint{Endpoint::kLocalV4}.bind(SOCK_STREAM);
  Pair pair{Endpoint::local_end(pair_listener_).connect(family, SOCK_STREAM)};
  // Something else in the box may have connected to this port too.
  while (pair.callers && Endpoint::far_end(pair.gates) != Endpoint::local_end(pair.callers)) {
    pair.gates = accept_from(pair_listener_);
    if (!pair.gates) return {};
  }
  return pair;
}

void GatePorts::add_wanted_events(std::vector<pollfd>& watched) const {
  for (const Port& port : ports_) watched.push_back({.fd = port.listener.get(), .events = POLLIN});
}

bool GatePorts::expects_connection() const {
  return std::ranges::any_of(ports_, [](const Port& port) { return port.deadline != INT64_MAX; });
}

}  // namespace box::init
