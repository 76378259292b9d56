#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace box {

using HexDigest = std::array<char, 64>;

// Returns the same digits as sha256_hex(), without allocating.
HexDigest sha256(std::string_view bytes);
std::string sha256_hex(std::string_view bytes);

std::string sha256_base64(std::string_view bytes);

std::string base64(std::string_view bytes);
// Returns an empty text if this is not padded base64.
std::string from_base64(std::string_view text);

// Returns that many unpredictable bytes, as twice as many hex digits.
std::string random_hex(size_t bytes);

}  // namespace box
