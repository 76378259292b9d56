#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace box {

using Milliseconds = std::chrono::milliseconds;
using Instant = std::chrono::steady_clock::time_point;
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

inline Instant now() {
  return std::chrono::steady_clock::now();
}

inline Milliseconds time_until(Instant then) {
  const Instant time = now();
  return then > time ? std::chrono::ceil<Milliseconds>(then - time) : Milliseconds(0);
}

inline Timestamp wall_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

// RFC 3339 in UTC with microseconds. These have one width, so they sort as text.
std::string format_timestamp(Timestamp time);
// Reads what format_timestamp() writes.
std::optional<Timestamp> parse_timestamp(std::string_view text);
// A date, with perhaps a time and a zone, as RFC 3339 has them; with no zone, the user's. A bare
// date means its start, or with `whole_day` its end.
std::optional<Timestamp> parse_moment(std::string_view text, bool whole_day);
// "2026-01-31 14:05:09" in the user's zone.
std::string format_local_time(Timestamp time);

}  // namespace box
