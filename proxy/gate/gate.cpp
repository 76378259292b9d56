#include "proxy/gate/gate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "proxy/gate/decrypting_tunnel.hpp"
#include "proxy/gate/opaque_tunnel.hpp"
#include "proxy/gate/sockets.hpp"

namespace box::proxy {
namespace {

constexpr Milliseconds kSecondTryLimit{300};

bool is_name_server(const audit::Destination& destination) {
  return destination.port == 53 && destination.host == policy::kLocalhost;
}

}  // namespace

Gate::Gate(Loop& loop, Setup setup, BoxNetwork& network)
    : loop_(loop),
      setup_(std::move(setup)),
      network_(network),
      refusals_(loop, setup_.journal, setup_.masker, setup_.label, setup_.on_blocked),
      log_(loop, setup_.journal),
      requests_(loop, setup_.journal, refusals_, setup_.open_calls),
      names_(loop, {setup_.permits, refusals_, log_, setup_.open_calls, network.own_name()}) {
  raise_descriptor_limit();
  network_.start(
      {std::bind_front(&NameService::take_query, &names_), std::bind_front(&Gate::wants, this),
       std::bind_front(&Gate::admit, this), [this](uint16_t port) {
         setup_.on_blocked({std::string(policy::kLocalhost), port, policy::Blocked::Cause::none});
       }});
  reconsider();
}

Gate::~Gate() {
  while (!connections_.empty()) {
    Connection& first = connections_.front();
    if (first.is_held()) {
      refusals_.add(
          first.destination,
          {"network.ask", policy::with_port(first.destination.host, first.destination.port) +
                              " was not reached, as the server ended before you answered"});
    } else {
      // Its name may have been looked up already.
      log_.begin(first.destination, {}, false, first.entry);
    }
    close(connections_.begin(), "the container ended");
  }
}

void Gate::reconsider() {
  const policy::NetworkAccess& access = setup_.permits.access();
  for (const uint16_t port : access.ports()) network_.expect_port(port);
  names_.reconsider();
  for (auto next = connections_.begin(); next != connections_.end();) {
    const auto connection = next++;
    if (connection->is_held()) {
      decide(connection, Permits::Asking::only_if_begun);
    } else if (access.check_port(connection->destination.host, connection->destination.port)) {
      log_.begin(connection->destination, {}, false, connection->entry);
      if (connection->tunnel) connection->tunnel->abort();
      close(connection, "its grant was removed");
    }
  }
}

// Refusing here gives the server the error that it expects of a closed port.
bool Gate::wants(const policy::Address& address, uint16_t port) {
  const audit::Destination destination{names_.host_at(address), port, setup_.open_calls()};
  if (is_name_server(destination)) return true;
  setup_.permits.refresh();
  const auto refusal = setup_.permits.decide(destination, Permits::Asking::may_begin).refusal;
  if (refusal && !(destination.host == policy::kLocalhost && is_second_try(address, port)))
    refusals_.add_unpermitted(destination, *refusal);
  return !refusal;
}

// A client of "localhost" tries its two addresses in turn, which to the user is one attempt.
bool Gate::is_second_try(const policy::Address& address, uint16_t port) {
  const auto first = std::exchange(first_try_, {address.is_v4(), port, now()});
  if (first.port != port || first.is_v4 == address.is_v4() || first.time + kSecondTryLimit < now())
    return false;
  first_try_ = {};
  return true;
}

void Gate::admit(Fd box, const policy::Address& address, uint16_t port) {
  audit::Destination destination{names_.host_at(address), port, setup_.open_calls()};
  if (is_name_server(destination)) return names_.take_stream(std::move(box));
  if (connections_.size() >= kMaxConnections) {
    refusals_.add(destination,
                  {"limit.connections",
                   fmt::format("the limit of {} connections is reached", kMaxConnections)});
    return reset_connection(std::move(box));
  }
  const auto connection = connections_.emplace(connections_.end());
  connection->destination = std::move(destination);
  connection->box = std::move(box);
  setup_.permits.refresh();
  decide(connection, Permits::Asking::may_begin);
}

void Gate::decide(Position connection, Permits::Asking asking) {
  const Permits::Ruling ruling = setup_.permits.decide(connection->destination, asking);
  const audit::Destination& destination = connection->destination;
  const bool was_held = asking == Permits::Asking::only_if_begun;
  using Cause = policy::Blocked::Cause;
  if (ruling.is_held) {
    // The server may give up before the user answers.
    if (!was_held) setup_.on_blocked({destination.host, destination.port, Cause::held});
    return;
  }
  if (ruling.refusal) refusals_.add_unpermitted(destination, *ruling.refusal);
  if (was_held && !ruling.refusal)
    setup_.on_blocked({destination.host, destination.port, Cause::none});
  ruling.refusal || (was_held && was_given_up(connection)) ? close(connection, "")
                                                           : dial(connection);
}

// A request that the server gave up must not go out later, or its retry would send it twice. A
// server that has closed the connection may still wait for the reply, so that alone is no sign.
bool Gate::was_given_up(Position connection) const {
  if (!peer_has_closed(connection->box.get())) return false;
  const audit::Destination& own = connection->destination;
  const auto is_retry = [&](const Connection& later) {
    return later.destination.host == own.host && later.destination.port == own.port;
  };
  return std::any_of(std::list<Connection>::const_iterator(std::next(connection)),
                     connections_.end(), is_retry) ||
         (!own.calls.empty() &&
          std::ranges::find_first_of(own.calls, setup_.open_calls()) == own.calls.end());
}

bool Gate::holds_connection() const {
  return std::ranges::any_of(connections_, &Connection::is_held);
}

void Gate::dial(Position connection) {
  const audit::Destination& destination = connection->destination;
  connection->since = now();
  const auto refusal = log_.admit(destination, connection->entry);
  if (refusal) refusals_.add(destination, *refusal);
  // While the log can't be written, not even the name is looked up.
  if (refusal || setup_.journal.flush()) return close(connection, "");
  connection->dialer.emplace(
      loop_, setup_.permits.access(), setup_.proxy, destination.host, destination.port,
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
  connection->tunnel = open_tunnel(connection, std::move(outcome));
}

std::unique_ptr<Tunnel> Gate::open_tunnel(Position connection, Dialer::Outcome outcome) {
  const auto on_done = [this, connection] {
    const auto& refusal = connection->tunnel->refusal();
    if (refusal) refusals_.add(connection->destination, *refusal);
    close(connection, refusal ? "refused" : connection->tunnel->error());
  };
  const std::string& host = connection->destination.host;
  const uint16_t port = connection->destination.port;
  const policy::NetworkAccess& access = setup_.permits.access();
  if (!access.decrypts(host, port)) {
    // Whoever allows an address allows every site that it serves.
    return std::make_unique<OpaqueTunnel>(loop_, std::move(connection->box),
                                          std::move(outcome.socket),
                                          policy::is_literal(host) ? "" : host, on_done);
  }
  const auto address = policy::Address::parse(outcome.address);
  const bool stays_here = (policy::is_literal(host) || host == policy::kUsersMachine) && address &&
                          address->is_loopback() && !outcome.is_by_proxy;
  return std::make_unique<DecryptingTunnel>(
      loop_, std::move(connection->box), std::move(outcome.socket),
      DecryptingTunnel::Setup{{host, port, stays_here},
                              access.http,
                              setup_.keyring,
                              *setup_.terminator,
                              requests_.observe(connection->destination)},
      on_done);
}

void Gate::close(Position connection, std::string_view error) {
  // The tunnel ends first, so that a request that is still open is recorded before this.
  const std::string kept_error(error);
  const uint64_t sent = connection->tunnel ? connection->tunnel->sent() : 0;
  const uint64_t received = connection->tunnel ? connection->tunnel->received() : 0;
  connection->tunnel.reset();
  log_.end(connection->destination,
           {.sent = sent,
            .received = received,
            .took = now() - connection->since,
            .error = kept_error,
            .address = connection->address},
           connection->entry);
  if (connection->box) reset_connection(std::move(connection->box));
  connections_.erase(connection);
}

}  // namespace box::proxy
