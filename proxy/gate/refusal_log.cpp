#include "proxy/gate/refusal_log.hpp"

#include <fmt/format.h>

#include "base/os/console.hpp"
#include "policy/network.hpp"
#include "proxy/gate/permits.hpp"

namespace box::proxy {
namespace {

constexpr Milliseconds kPeriod{10'000};
constexpr size_t kWrittenInPeriod = 50;
constexpr size_t kMaxTold = 100;

}  // namespace

RefusalLog::RefusalLog(Loop& loop, audit::Journal& journal, const Masker& masker, std::string label,
                       OnBlocked on_blocked)
    : journal_(journal),
      masker_(masker),
      label_(std::move(label)),
      on_blocked_(std::move(on_blocked)),
      period_(loop, [this] { end_period(); }) {}

void RefusalLog::add_unpermitted(const audit::Destination& destination,
                                 const policy::Refusal& refusal) {
  if (refusal.rule == policy::kSealedRule || refusal.rule == policy::kFloorRule)
    return add(destination, refusal);
  record(destination, refusal);
  if (refusal.rule == policy::kIgnoredRule) return;
  using Cause = policy::Blocked::Cause;
  on_blocked_({destination.host, destination.port,
               refusal.rule == kDeclinedRule ? Cause::declined : Cause::unpermitted});
}

void RefusalLog::add(const audit::Destination& destination, const policy::Refusal& refusal) {
  record(destination, refusal);
  on_blocked_({destination.host, destination.port, policy::Blocked::Cause::forbidden,
               refusal.reason, destination.request.method.empty() ? "a connection" : "a request"});
}

void RefusalLog::advise(const audit::Destination& destination, const std::string& advice) {
  tell_once(advice);
  on_blocked_(
      {destination.host, destination.port, policy::Blocked::Cause::forbidden, advice, "a key"});
}

void RefusalLog::tell_once(const std::string& text) {
  if (told_.size() < kMaxTold && told_.insert(text).second)
    say(label_ + masker_.for_terminal(text));
}

void RefusalLog::record(const audit::Destination& destination, const policy::Refusal& refusal) {
  if (!period_.running()) period_.start(kPeriod);
  // A refusal that repeats under a new call gets a record of its own.
  const std::string key = fmt::format("{} {} {}", refusal.reason, destination.request.path,
                                      destination.calls.empty() ? 0 : destination.calls.back());
  if (written_.size() < kWrittenInPeriod && written_.insert(key).second) {
    journal_.denied(destination, refusal.rule, refusal.reason);
    journal_.flush();
  } else {
    ++unwritten_;
  }
  if (refusal.rule != policy::kIgnoredRule) tell_once(refusal.reason);
}

void RefusalLog::end_period() {
  written_.clear();
  if (unwritten_ == 0) return;
  journal_.denied_more(std::exchange(unwritten_, 0));
  journal_.flush();
}

}  // namespace box::proxy
