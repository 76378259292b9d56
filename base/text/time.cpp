#include "base/text/time.hpp"

#include <date/date.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <sstream>

namespace box {
namespace {

using namespace std::chrono;

constexpr std::string_view kShape = "0000-00-00T00:00:00.000000Z";

}  // namespace

// This runs for every call, so it fills in digits: date::format() goes through a stream.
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
  std::istringstream stream{std::string(text)};
  Timestamp time;
  // The library would also take short fields and trailing text.
  if (!date::from_stream(stream, "%FT%TZ", time) || format_timestamp(time) != text)
    return std::nullopt;
  return time;
}

std::optional<Timestamp> parse_moment(std::string_view text, bool whole_day) {
  constexpr size_t kDate = 10;
  constexpr size_t kSecondsAt = 17;
  if (text.size() < kDate) return std::nullopt;
  const size_t zone_at = std::min(text.size(), text.find_first_of("Zz+-", kDate));
  const std::string_view zone = text.substr(zone_at);
  std::string padded(text.substr(0, std::min(zone_at, kShape.size() - 1)));
  padded += kShape.substr(padded.size());
  if (padded[kDate] == ' ' || padded[kDate] == 't') padded[kDate] = 'T';
  // RFC 3339 allows a leap second, which the library refuses.
  const bool is_leap_second = padded.compare(kSecondsAt, 2, "60") == 0;
  auto time = parse_timestamp(is_leap_second ? padded.replace(kSecondsAt, 2, "59") : padded);
  if (!time) return std::nullopt;
  if (is_leap_second) *time += seconds(1);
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
