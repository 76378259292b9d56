#pragma once

#include <utility>

#include "base/os/fd.hpp"

namespace box::proxy {

using LoopbackPair = std::pair<Fd, Fd>;

// Returns both ends of a new TCP connection on this machine's loopback, which are non-blocking and
// send at once. Both are closed if that fails.
LoopbackPair loopback_pair();

}  // namespace box::proxy
