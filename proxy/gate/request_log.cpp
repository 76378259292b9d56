#include "proxy/gate/request_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace box::proxy {
namespace {

constexpr Milliseconds kRequestPeriod{10'000};
constexpr size_t kRequestBurst = 20'000;
constexpr size_t kRequestsInPeriod = 1000;
constexpr size_t kMaxFloodRequests = 1000;
constexpr size_t kMaxPathBytes = 2048;

}  // namespace

// Follows the requests of one connection, which come one at a time.
class RequestLog::Connection final : public http::Observer {
 public:
  Connection(RequestLog& log, audit::Destination destination)
      : log_(log), destination_(std::move(destination)) {}

  std::optional<policy::Refusal> begin(const audit::Request& request) override {
    if (auto failure = log_.journal_.flush()) return policy::Refusal{"audit", std::move(*failure)};
    take(request);
    since_ = now();
    admission_ = log_.admit(destination_);
    if (admission_ != Admission::refused) return std::nullopt;
    return policy::Refusal{"limit.requests",
                           "too many different requests were made at once; try again in 10 s"};
  }

  void end(unsigned status, std::string_view error) override {
    if (admission_ != Admission::recorded) return;
    log_.journal_.http(destination_, status, now() - since_, error);
    log_.journal_.flush();
  }

  void refuse(const audit::Request& request, const policy::Refusal& refusal) override {
    take(request);
    log_.refusals_.add(destination_, refusal);
  }

  void advise(const std::string& advice) override { log_.refusals_.advise(destination_, advice); }

 private:
  // A connection may outlast the call that opened it.
  void take(const audit::Request& request) {
    destination_.calls = log_.open_calls_();
    destination_.request = request;
  }

  RequestLog& log_;
  audit::Destination destination_;
  Admission admission_ = Admission::refused;
  Instant since_;
};

RequestLog::RequestLog(Loop& loop, audit::Journal& journal, RefusalLog& refusals,
                       OpenCalls open_calls)
    : journal_(journal),
      refusals_(refusals),
      open_calls_(std::move(open_calls)),
      allowance_(kRequestBurst),
      period_(loop, [this] { end_period(); }) {}

std::unique_ptr<http::Observer> RequestLog::observe(const audit::Destination& destination) {
  return std::make_unique<Connection>(*this, destination);
}

RequestLog::Admission RequestLog::admit(const audit::Destination& destination) {
  if (!period_.running()) period_.start(kRequestPeriod);
  if (allowance_ > 0) {
    --allowance_;
    return Admission::recorded;
  }
  const std::string key =
      fmt::format("{}:{} {} {} {}", destination.host, destination.port,
                  destination.calls.empty() ? 0 : destination.calls.back(),
                  destination.request.method, head(destination.request.path, kMaxPathBytes));
  if (const auto tally = tallies_.find(key); tally != tallies_.end()) {
    ++tally->second.repeats;
    return Admission::counted;
  }
  if (tallies_.size() >= kMaxFloodRequests) return Admission::refused;
  tallies_.emplace(key, Tally{destination});
  return Admission::recorded;
}

void RequestLog::end_period() {
  for (const auto& [key, tally] : std::exchange(tallies_, {})) {
    if (tally.repeats > 0) journal_.http_flood(tally.destination, tally.repeats);
  }
  journal_.flush();
  allowance_ = std::min(allowance_ + kRequestsInPeriod, kRequestBurst);
  if (allowance_ < kRequestBurst) period_.start(kRequestPeriod);
}

}  // namespace box::proxy
