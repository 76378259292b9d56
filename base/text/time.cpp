#include "base/text/time.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "base/text/units.hpp"

namespace box {
namespace {

using namespace std::chrono;

constexpr std::string_view kShape = "0000-00-00T00:00:00.000000Z";

}  // namespace

std::string format_timestamp(Timestamp time) {
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  std::string text(kShape);
  const auto put = [&](size_t end, int64_t number) {
    for (; number > 0; number /= 10) text[--end] = static_cast<char>('0' + number % 10);
  };
  put(4, static_cast<int>(date.year()));
  put(7, static_cast<unsigned>(date.month()));
  put(10, static_cast<unsigned>(date.day()));
  put(13, clock.hours().count());
  put(16, clock.minutes().count());
  put(19, clock.seconds().count());
  put(26, clock.subseconds().count());
  return text;
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  if (text.size() != kShape.size()) return std::nullopt;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool digit = text[at] >= '0' && text[at] <= '9';
    if (kShape[at] == '0' ? !digit : text[at] != kShape[at]) return std::nullopt;
  }
  const auto field = [&](size_t at, size_t size) {
    return static_cast<int>(parse_count(text.substr(at, size)).value_or(0));
  };
  const year_month_day date = year(field(0, 4)) / field(5, 2) / field(8, 2);
  if (!date.ok() || field(11, 2) > 23 || field(14, 2) > 59 || field(17, 2) > 60)
    return std::nullopt;
  return sys_days(date) + hours(field(11, 2)) + minutes(field(14, 2)) + seconds(field(17, 2)) +
         microseconds(field(20, 6));
}

std::optional<Timestamp> parse_moment(std::string_view text, bool whole_day) {
  constexpr size_t kDate = 10;
  if (text.size() < kDate) return std::nullopt;
  const size_t zone_at = std::min(text.size(), text.find_first_of("Zz+-", kDate));
  const std::string_view zone = text.substr(zone_at);
  std::string spelled(text.substr(0, std::min(zone_at, kShape.size() - 1)));
  if (spelled.size() > kDate && (spelled[kDate] == ' ' || spelled[kDate] == 't'))
    spelled[kDate] = 'T';
  auto time = parse_timestamp(spelled + std::string(kShape.substr(spelled.size())));
  if (!time) return std::nullopt;
  if (whole_day && text.size() == kDate) *time += days(1);
  if (zone == "Z" || zone == "z") return time;
  if (!zone.empty()) {
    const auto offset =
        parse_timestamp("1970-01-01T" + std::string(zone.substr(1)) + ":00.000000Z");
    if (!offset) return std::nullopt;
    return *time + offset->time_since_epoch() * (zone[0] == '+' ? -1 : 1);
  }
  const std::time_t as_if_utc = floor<seconds>(*time).time_since_epoch().count();
  std::tm fields{};
  ::gmtime_r(&as_if_utc, &fields);
  fields.tm_isdst = -1;
  return *time + seconds(std::mktime(&fields) - as_if_utc);
}

std::string format_local_time(Timestamp time) {
  const std::time_t whole = floor<seconds>(time).time_since_epoch().count();
  std::tm local{};
  ::localtime_r(&whole, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &local)};
}

}  // namespace box
