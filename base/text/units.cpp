#include "base/text/units.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text/text.hpp"

namespace box {

std::optional<uint64_t> parse_count(std::string_view text) {
  uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  return number;
}

// On macOS, from_chars() takes no fraction. strtod() takes more than it does, such as a leading
// space and hexadecimal, and mcp-box never leaves the C locale.
std::optional<double> parse_decimal(std::string_view text) {
  if (text.empty() || text.starts_with('+') ||
      text.find_first_not_of("0123456789.eE+-") != std::string_view::npos)
    return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double number = std::strtod(terminated.c_str(), &end);
  return *end == '\0' && errno == 0 && number >= 0 ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> parse_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string unit = lower(trim(text.substr(digits.size())));
  auto bytes = parse_decimal(digits);
  if (!bytes) return std::nullopt;
  if (!unit.empty() && unit != "b") {
    const size_t power = std::string_view("kmgt").find(unit[0]);
    if (power == std::string_view::npos || !has({"", "b", "i", "ib"}, unit.substr(1))) {
      return std::nullopt;
    }
    bytes = std::ldexp(*bytes, 10 * static_cast<int>(power + 1));
  }
  if (*bytes > 0x1p62) return std::nullopt;
  return static_cast<uint64_t>(*bytes);
}

std::optional<Milliseconds> parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits{
      {{"ms", 1},
       {"s sec second seconds", 1e3},
       {"m min minute minutes", 60e3},
       {"h hr hour hours", 3600e3},
       {"d day days", 86400e3},
       {"w week weeks", 7 * 86400e3}}};
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const auto count = parse_decimal(digits);
  const std::string unit = lower(trim(text.substr(digits.size())));
  for (const auto& [names, size] : kUnits) {
    // Two centuries still fit in nanoseconds.
    if (count && has(split(names, ' '), unit) && *count * size < 6e12)
      return Milliseconds(std::llround(*count * size));
  }
  return std::nullopt;
}

Milliseconds duration_from(std::string_view text, std::string_view what) {
  if (const auto duration = parse_duration(text)) return *duration;
  throw UsageError(
      fmt::format("{}: '{}' is not a duration, such as 30s, 10m, 2h or 7d", what, text));
}

std::string format_size(uint64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:g} {}", std::round(size * 10) / 10, kUnits[unit]);
}

std::string format_milliseconds(double milliseconds) {
  if (milliseconds < 9.95) return fmt::format("{:.1f} ms", milliseconds);
  if (milliseconds < 999.5) return fmt::format("{:.0f} ms", milliseconds);
  const double seconds = milliseconds / 1000;
  if (seconds < 90) return fmt::format("{:.1f} s", seconds);
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.0f} h", seconds / 3600);
  return fmt::format("{:.0f} d", seconds / 86400);
}

}  // namespace box
