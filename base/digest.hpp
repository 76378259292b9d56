#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace box {

std::string sha256_hex(std::string_view bytes);

// `bytes` unpredictable bytes, as twice as many hex digits.
std::string random_hex(size_t bytes);

}  // namespace box
