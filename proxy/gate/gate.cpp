#include "proxy/gate/gate.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/os/linux.hpp"
#include "proxy/gate/dns.hpp"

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

Gate::Gate(Loop& loop, Setup setup, std::vector<Fd> sockets)
    : loop_(loop),
      setup_(std::move(setup)),
      refusals_(loop, setup_.journal, setup_.masker, setup_.label),
      log_(loop, setup_.journal),
      resume_(loop, [this] {
        for (Socket& socket : sockets_) socket.watch->wait(FdWatch::For::reading);
      }) {
  const std::vector<uint16_t> ports = setup_.access.ports();
  check_sockets(sockets, ports);
  raise_descriptor_limit();
  for (size_t at = 0; at < sockets.size(); ++at) {
    Socket& socket = sockets_.emplace_back(Socket{std::move(sockets[at])});
    const uint16_t port = at == 0 ? 0 : ports[at - 1];
    socket.watch.emplace(loop, socket.fd.get(), [this, &socket, port] {
      // libuv stops watching after an error, such as a datagram's that came back.
      socket.watch->wait(FdWatch::For::reading);
      port == 0 ? answer_query() : accept(socket, port);
    });
    socket.watch->wait(FdWatch::For::reading);
  }
}

Gate::~Gate() {
  while (!connections_.empty()) {
    Connection& first = connections_.front();
    // Its name may have been looked up already.
    log_.begin(first.destination, {}, false, first.entry);
    close(connections_.begin(), "the container ended");
  }
}

void Gate::answer_query() {
  const int socket = sockets_.front().fd.get();
  std::array<char, kMaxQueryBytes> packet{};
  sockaddr_in asker{};
  socklen_t size = sizeof asker;
  auto* from = reinterpret_cast<sockaddr*>(&asker);
  const ssize_t count = ::recvfrom(socket, packet.data(), packet.size(), 0, from, &size);
  const auto query =
      count > 0 ? DnsQuery::parse({packet.data(), static_cast<size_t>(count)}) : std::nullopt;
  if (!query) return;

  const auto name = policy::host_name(query->name);
  const auto refusal =
      name ? setup_.access.check_name(*name)
           : policy::Refusal{"network.host", "a name was asked for that no host can have"};
  if (refusal && !query->is_companion()) {
    refusals_.add({name.value_or(query->name), 0, setup_.open_calls()}, *refusal);
  }
  const std::string reply =
      refusal ? query->no_such_name()
              : query->answer(query->wants_v4() ? std::optional(names_.address_of(*name))
                                                : std::nullopt);
  ::sendto(socket, reply.data(), reply.size(), 0, from, size);
}

void Gate::accept(Socket& listener, uint16_t port) {
  if (Fd box = accept_connection(listener.fd.get())) {
    admit(std::move(box), port);
  } else if (errno != EAGAIN && errno != ECONNABORTED) {
    // Out of descriptors, most likely. The listener stays ready, so we would spin.
    listener.watch->wait(FdWatch::For::nothing);
    resume_.start(Milliseconds(100));
  }
}

void Gate::admit(Fd box, uint16_t port) {
  const uint32_t address = ntohl(local_end(box.get()).sin_addr.s_addr);
  const std::string* name = names_.name_at(address);
  audit::Destination destination{name != nullptr ? *name : "", port, setup_.open_calls()};
  std::optional<policy::Refusal> refusal;
  if (name == nullptr) {
    destination.host = fmt::format("{}.{}.{}.{}", address >> 24U, address >> 16U & 255U,
                                   address >> 8U & 255U, address & 255U);
    refusal = {"network.address",
               destination.host + " is in the box, and stands for no allowed name"};
  } else if (connections_.size() >= kMaxConnections) {
    refusal = {"limit.connections",
               fmt::format("the limit of {} connections is reached", kMaxConnections)};
  } else {
    refusal = setup_.access.check_port(*name, port);
  }
  ConnectionLog::Entry entry;
  if (!refusal && !log_.admit(destination, entry))
    refusal = {"limit.connections",
               "too many different hosts were reached at once; try again in 10 s"};
  if (refusal) {
    refusals_.add(destination, *refusal);
    reset_connection(std::move(box));
    return;
  }
  // While the log can't be written, not even the name is looked up.
  if (setup_.journal.flush()) {
    reset_connection(std::move(box));
    return;
  }
  const auto connection = connections_.emplace(connections_.end());
  connection->entry = entry;
  connection->destination = std::move(destination);
  connection->since = now();
  connection->box = std::move(box);
  connection->dialer.emplace(
      loop_, setup_.access, setup_.proxy, *name, port,
      [this, connection](const Strings& addresses, bool by_proxy) {
        return log_.begin(connection->destination, addresses, by_proxy, connection->entry);
      },
      [this, connection](Dialer::Outcome outcome) { on_dialed(connection, std::move(outcome)); });
}

void Gate::on_dialed(Position connection, Dialer::Outcome outcome) {
  connection->dialer.reset();
  if (outcome.refusal) {
    refusals_.add(connection->destination, *outcome.refusal);
    close(connection, "");
    return;
  }
  connection->address = outcome.address;
  if (!outcome.socket) {
    // A look-up that timed out has not been recorded yet.
    log_.begin(connection->destination, {}, false, connection->entry);
    close(connection, outcome.error);
    return;
  }
  connection->tunnel.emplace(loop_, std::move(connection->box), std::move(outcome.socket),
                             connection->destination.host, [this, connection] {
                               const auto& refusal = connection->tunnel->refusal();
                               if (refusal) refusals_.add(connection->destination, *refusal);
                               close(connection, refusal ? "refused" : connection->tunnel->error());
                             });
}

void Gate::close(Position connection, std::string_view error) {
  const auto& tunnel = connection->tunnel;
  log_.end(connection->destination,
           {.sent = tunnel ? tunnel->sent() : 0,
            .received = tunnel ? tunnel->received() : 0,
            .took = now() - connection->since,
            .error = error,
            .address = connection->address},
           connection->entry);
  if (connection->box) reset_connection(std::move(connection->box));
  connections_.erase(connection);
}

}  // namespace box::proxy
