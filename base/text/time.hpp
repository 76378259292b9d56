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

// Returns RFC 3339 in UTC with microseconds. Every result has one width, so they sort as text.
std::string format_timestamp(Timestamp time);
// Reads what format_timestamp() writes.
std::optional<Timestamp> parse_timestamp(std::string_view text);
// Reads an RFC 3339 date, whose time and zone are optional. The default zone is the user's. A bare
// date means the start of that day, or with `whole_day` its end.
std::optional<Timestamp> parse_moment(std::string_view text, bool whole_day);
// Returns the time in the user's zone, as in "2026-01-31 14:05:09".
std::string format_local_time(Timestamp time);

}  // namespace box
