#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

namespace box {

// Each parser returns nothing unless the whole text is such a value, and is not negative.
std::optional<uint64_t> parse_count(std::string_view text);
std::optional<double> parse_decimal(std::string_view text);
// Reads "512m", "1.5 GiB" or "65536". Units are powers of 1024, as they are to Docker.
std::optional<uint64_t> parse_size(std::string_view text);

// Reads "500ms", "30s", "10m", "1.5h", "7d" or "2w".
std::optional<Milliseconds> parse_duration(std::string_view text);
// Does the same, but throws a UsageError for a bad text. `what` names the option.
Milliseconds duration_from(std::string_view text, std::string_view what);

std::string format_size(uint64_t bytes);
std::string format_milliseconds(double milliseconds);

}  // namespace box
