#pragma once

#include <optional>

#include "base/text/time.hpp"

namespace box::sandbox {

// Holds the options that decide when a sandbox has a container.
struct LifecycleOptions {
  bool lazy = false;                 // The first request that needs the server starts it.
  std::optional<Milliseconds> idle;  // The server is stopped when it has had no call for this long.
  bool restart = false;              // The next request after a crash starts the server again.
};

}  // namespace box::sandbox
