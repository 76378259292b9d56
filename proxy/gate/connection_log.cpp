#include "proxy/gate/connection_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace box::proxy {
namespace {

constexpr Milliseconds kTallyPeriod{10'000};
// A burst, such as a package install, is recorded whole.
constexpr size_t kFullAllowance = 1024;
constexpr size_t kAllowanceInPeriod = 100;
constexpr size_t kMaxFloodDestinations = 200;

std::string tally_key(const audit::Destination& destination) {
  return fmt::format("{}:{} {}", destination.host, destination.port,
                     destination.calls.empty() ? 0 : destination.calls.back());
}

}  // namespace

ConnectionLog::ConnectionLog(Loop& loop, audit::Journal& journal)
    : journal_(journal), allowance_(kFullAllowance), period_(loop, [this] { end_period(); }) {}

ConnectionLog::Tally& ConnectionLog::tally_for(const audit::Destination& destination) {
  if (!period_.running()) period_.start(kTallyPeriod);
  return tallies_.try_emplace(tally_key(destination), Tally{destination}).first->second;
}

std::optional<policy::Refusal> ConnectionLog::admit(const audit::Destination& destination,
                                                    Entry& entry) {
  if (!period_.running()) period_.start(kTallyPeriod);
  if (allowance_ > 0) {
    --allowance_;
    return std::nullopt;
  }
  if (tallies_.size() >= kMaxFloodDestinations && !tallies_.contains(tally_key(destination)))
    return policy::Refusal{"limit.connections",
                           "too many different hosts were reached at once; try again in 10 s"};
  tally_for(destination);
  entry.is_in_flood = true;
  return std::nullopt;
}

std::optional<std::string> ConnectionLog::begin(const audit::Destination& destination,
                                                const Strings& addresses, bool by_proxy,
                                                Entry& entry) {
  if (auto failure = journal_.flush(); failure || entry.record || entry.is_counted) return failure;
  if (entry.is_in_flood) {
    Tally& tally = tally_for(destination);
    entry.is_counted = std::exchange(tally.is_recorded, true);
    if (entry.is_counted) {
      ++tally.count;
      return std::nullopt;
    }
  }
  entry.record = journal_.egress(destination, addresses, by_proxy);
  return journal_.flush();
}

void ConnectionLog::end(const audit::Destination& destination, audit::Transfer transfer,
                        const Entry& entry) {
  if (entry.record) {
    transfer.egress = *entry.record;
    journal_.egress_end(destination, transfer);
    journal_.flush();
  } else if (entry.is_counted) {
    audit::Transfer& total = tally_for(destination).total;
    total.sent += transfer.sent;
    total.received += transfer.received;
  }
}

void ConnectionLog::end_period() {
  for (const auto& [key, tally] : std::exchange(tallies_, {})) {
    if (tally.count + tally.total.sent + tally.total.received > 0)
      journal_.egress_flood(tally.destination, tally.count, tally.total);
  }
  journal_.flush();
  allowance_ = std::min(allowance_ + kAllowanceInPeriod, kFullAllowance);
  if (allowance_ < kFullAllowance) period_.start(kTallyPeriod);
}

}  // namespace box::proxy
