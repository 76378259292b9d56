#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace box {

// These give nothing for text that is not wholly such a value, or is negative.
std::optional<uint64_t> parse_count(std::string_view text);
std::optional<double> parse_decimal(std::string_view text);
// "512m", "1.5 GiB", "65536". Units are powers of 1024, as they are to Docker.
std::optional<uint64_t> parse_size(std::string_view text);

std::string format_size(uint64_t bytes);
std::string format_milliseconds(double milliseconds);

}  // namespace box
