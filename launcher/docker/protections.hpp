#pragma once

#include <vector>

#include "launcher/backend.hpp"

namespace box::launcher {

// Compares a sandbox's `start` and `launch` records with the engine's description of its container.
std::vector<Protection> check_protections(json::View start, json::View launch,
                                          json::View container);

}  // namespace box::launcher
