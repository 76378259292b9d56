#pragma once

#include <cstddef>

namespace box::proxy {

inline constexpr size_t kDefaultMaxMessage = size_t{64} << 20;
inline constexpr size_t kLargestMaxMessage = size_t{1} << 30;
inline constexpr size_t kMaxOpenRequests = 10'000;
// A server may offer this many tools, and as many prompts and resource templates.
inline constexpr size_t kMaxDefinitions = 50'000;
// Putting a definition's keys in order takes many times its size.
inline constexpr size_t kMaxDefinitionBytes = size_t{1} << 20;
// A deeper definition would not fit in a pin or lock file, which has the same limit as a message.
inline constexpr size_t kMaxDefinitionDepth = 256;
// mcp-box follows this many pages of a list that it asks for itself.
inline constexpr size_t kMaxOwnPages = 100;
// This limits an id, a method or a tool's name, which are kept while a request is open.
inline constexpr size_t kMaxNameBytes = 1024;

}  // namespace box::proxy
