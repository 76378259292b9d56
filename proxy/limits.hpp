#pragma once

#include <cstddef>

namespace box::proxy {

inline constexpr size_t kDefaultMaxMessage = size_t{64} << 20;
inline constexpr size_t kLargestMaxMessage = size_t{1} << 30;
inline constexpr size_t kMaxOpenRequests = 10'000;
// Of a tool list that we ask for ourselves.
inline constexpr size_t kMaxOwnPages = 100;
// For an id, a method or a tool's name, which are kept while a request is open.
inline constexpr size_t kMaxNameBytes = 1024;

}  // namespace box::proxy
