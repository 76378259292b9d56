#include "audit/write/flood_limiter.hpp"

#include <utility>

#include "audit/events.hpp"
#include "base/json/object.hpp"

namespace box::audit {
namespace {

constexpr Milliseconds kFloodPeriod{10'000};
// After this many in a period, only a record that says something new is written.
constexpr size_t kRecordsWithRepeats = 20;
constexpr size_t kBytesInPeriod = size_t{256} << 10;

}  // namespace

uint64_t FloodLimiter::append(std::string_view event, std::string_view members) {
  if (event == event::kStop) end_period();
  if (event != event::kTools && event != event::kWorkspace && event != event::kOutdated &&
      event != event::kIngress)
    return log_.append(event, members);
  if (!period_.running()) period_.start(kFloodPeriod);
  Usage& usage = usage_[std::string(event)];
  if (usage.bytes < kBytesInPeriod &&
      (usage.written.emplace(members).second || usage.records < kRecordsWithRepeats)) {
    ++usage.records;
    usage.bytes += members.size();
    return log_.append(event, members);
  }
  ++usage.left_out;
  return 0;  // No other record refers to one of these.
}

void FloodLimiter::end_period() {
  period_.stop();
  for (const auto& [event, usage] : std::exchange(usage_, {})) {
    if (usage.left_out > 0)
      log_.append(event::kFlood,
                  json::Object().text("of", event).number("count", usage.left_out).members());
  }
  log_.flush();
}

}  // namespace box::audit
