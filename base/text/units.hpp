#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/time.hpp"

namespace box {

// These give nothing for text that is not wholly such a value, or is negative.
std::optional<uint64_t> parse_count(std::string_view text);
std::optional<double> parse_decimal(std::string_view text);
// "512m", "1.5 GiB", "65536". Units are powers of 1024, as they are to Docker.
std::optional<uint64_t> parse_size(std::string_view text);

// "500ms", "30s", "10m", "1.5h", "7d", "2w".
std::optional<Milliseconds> parse_duration(std::string_view text);
// The same, or a UsageError; `what` names the option.
Milliseconds duration_from(std::string_view text, std::string_view what);

std::string format_size(uint64_t bytes);
std::string format_milliseconds(double milliseconds);

}  // namespace box
