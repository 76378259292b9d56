#pragma once

#include <vector>

#include "base/json/tree.hpp"
#include "launcher/backend.hpp"

namespace box::launcher {

// Compares a sandbox's `start` and `launch` records with the engine's description of its container.
std::vector<Protection> check_protections(const json::Tree& start, const json::Tree& launch,
                                          const json::Tree& container);

}  // namespace box::launcher
