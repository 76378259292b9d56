#pragma once

#include <optional>
#include <string>

#include "base/text/text.hpp"
#include "policy/pins.hpp"

namespace box::sandbox {

// Says what happened when a server was started only to list its tools.
struct TrialResult {
  std::optional<size_t> tool_count;  // If this has no value, `problem` says why.
  std::string problem;
  Strings refused_hosts;  // Each is as `mcp-box allow` takes it.
  policy::Offer offer;    // This has only its tools and its instructions.
};

}  // namespace box::sandbox
