#pragma once

#include <string>
#include <vector>

#include "cli/past_run.hpp"

namespace box::cli {

// The text of the tightest policy that allows the tools and hosts that these runs used.
std::string suggest_policy(const std::vector<PastRun>& runs);

}  // namespace box::cli
