#include "proxy/gate/name_service.hpp"

#include <fmt/format.h>

namespace box::proxy {
namespace {

constexpr uint32_t kLoopbackAddress = 0x7F000001;
constexpr size_t kMaxRelayed = 64;
constexpr size_t kMaxDnsStreams = 16;

// In "_mongodb._tcp.example.com", the first two labels name a service of the domain.
std::string domain_of(std::string_view name) {
  for (int label = 0; label < 2 && name.starts_with('_') && contains(name, "."); ++label)
    name = cut(name, '.').second;
  return std::string(name);
}

}  // namespace

NameService::~NameService() {
  while (!relayed_.empty()) finish(relayed_.begin(), "", "the container ended");
}

void NameService::take_query(const DnsQuery& query, const DnsReply& reply) {
  const auto name = policy::host_name(query.name);
  const std::string domain = domain_of(name.value_or(""));
  if (!policy::host_name(domain)) {
    if (!query.accompanies_v4_query()) {
      setup_.refusals.add({query.name, 0, setup_.open_calls()},
                          {"network.host", "a name was asked for that no host can have"});
    }
    return reply(query.no_such_name());
  }
  if (domain == setup_.own_name || domain == policy::kLocalhost || domain.ends_with(".localhost"))
    return reply(query.answer(query.wants_v4() ? std::optional(kLoopbackAddress) : std::nullopt));
  // A look-up of an address's name is no attempt to reach anything.
  if (query.wants_pointer() && domain.ends_with(".arpa")) return reply(query.no_such_name());
  setup_.permits.refresh();
  if (query.relayed_type().empty()) return reply(answer(query, *name));

  // Such a host has no records, and a rule for it does not open a way to a name server.
  if (policy::is_literal(domain) || domain == policy::kUsersMachine)
    return reply(query.answer(std::nullopt));

  audit::Destination destination{domain, 0, setup_.open_calls(),
                                 fmt::format("{} {}", query.relayed_type(), *name)};
  if (relayed_.size() >= kMaxRelayed) {
    setup_.refusals.add(destination,
                        {"limit.connections",
                         fmt::format("the limit of {} look-ups at once is reached", kMaxRelayed)});
    return reply(query.relay(""));
  }
  const auto relayed = relayed_.emplace(relayed_.end());
  relayed->query = query;
  relayed->reply = reply;
  relayed->destination = std::move(destination);
  decide(relayed, Permits::Asking::may_begin);
}

// Under `ask` every name gets an address, as only the connection tells the port to ask about.
std::string NameService::answer(const DnsQuery& query, const std::string& name) {
  const policy::NetworkAccess& access = setup_.permits.access();
  const auto refusal = access.check_name(name);
  if (!refusal || access.asks_about(*refusal))
    return query.answer(query.wants_v4() ? std::optional(names_.address_of(name)) : std::nullopt);
  if (!query.accompanies_v4_query())
    setup_.refusals.add_unpermitted({name, 0, setup_.open_calls()}, *refusal);
  return query.no_such_name();
}

void NameService::take_stream(Fd stream) {
  if (streams_.size() == kMaxDnsStreams) streams_.pop_front();
  streams_.emplace_back(loop_, std::move(stream), std::bind_front(&NameService::take_query, this));
}

void NameService::reconsider() {
  for (auto next = relayed_.begin(); next != relayed_.end();) {
    if (const auto relayed = next++; !relayed->lookup)
      decide(relayed, Permits::Asking::only_if_begun);
  }
}

void NameService::decide(Position relayed, Permits::Asking asking) {
  const Permits::Ruling ruling = setup_.permits.decide(relayed->destination, asking);
  if (ruling.allows()) return look_up(relayed);
  if (ruling.is_held) return;
  setup_.refusals.add_unpermitted(relayed->destination, *ruling.refusal);
  finish(relayed, relayed->query.no_such_name());
}

void NameService::look_up(Position relayed) {
  relayed->since = now();
  if (const auto refusal = setup_.log.admit(relayed->destination, relayed->entry)) {
    setup_.refusals.add(relayed->destination, *refusal);
    return finish(relayed, "");
  }
  if (const auto failure = setup_.log.begin(relayed->destination, {}, false, relayed->entry))
    return finish(relayed, "", *failure);
  relayed->lookup.emplace(loop_, relayed->query.name, static_cast<int>(relayed->query.type),
                          std::bind_front(&NameService::finish, this, relayed));
}

void NameService::finish(Position relayed, const std::string& reply, std::string_view error) {
  setup_.log.end(relayed->destination,
                 {.sent = relayed->query.header_and_question.size(),
                  .received = reply.size(),
                  .took = now() - relayed->since,
                  .error = error},
                 relayed->entry);
  relayed->reply(relayed->query.relay(reply));
  relayed_.erase(relayed);
}

std::string NameService::host_at(const policy::Address& address) const {
  const std::string* name = names_.name_at(address.v4_number());
  return name != nullptr ? *name : policy::host_at(address);
}

}  // namespace box::proxy
