#include "proxy/gate/gate.hpp"

#include <fmt/format.h>

#include "base/os/linux.hpp"

namespace box::proxy {

Gate::Gate(Loop& loop, Setup setup, std::unique_ptr<BoxNetwork> network)
    : loop_(loop),
      setup_(std::move(setup)),
      refusals_(loop, setup_.journal, setup_.masker, setup_.label),
      log_(loop, setup_.journal),
      network_(std::move(network)) {
  raise_descriptor_limit();
  network_->start(
      {[this](const DnsQuery& query) { return reply_to(query); },
       [this](Fd box, uint32_t address, uint16_t port) { admit(std::move(box), address, port); }});
}

Gate::~Gate() {
  while (!connections_.empty()) {
    Connection& first = connections_.front();
    // Its name may have been looked up already.
    log_.begin(first.destination, {}, false, first.entry);
    close(connections_.begin(), "the container ended");
  }
}

std::string Gate::reply_to(const DnsQuery& query) {
  const auto name = policy::host_name(query.name);
  const auto refusal =
      name ? setup_.access.check_name(*name)
           : policy::Refusal{"network.host", "a name was asked for that no host can have"};
  if (!refusal)
    return query.answer(query.wants_v4() ? std::optional(names_.address_of(*name)) : std::nullopt);
  if (!query.accompanies_v4_query())
    refusals_.add({name.value_or(query.name), 0, setup_.open_calls()}, *refusal);
  return query.no_such_name();
}

void Gate::admit(Fd box, uint32_t address, uint16_t port) {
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
