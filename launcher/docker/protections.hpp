#pragma once

#include <string>
#include <vector>

#include "base/json/view.hpp"

namespace box::launcher {

struct Protection {
  std::string name;
  std::string wanted;
  std::string found;

  bool holds() const { return wanted == found; }
};

// Compares a sandbox's `start` and `launch` records with the engine's description of its container.
std::vector<Protection> check_protections(json::View start, json::View launch,
                                          json::View container);

}  // namespace box::launcher
