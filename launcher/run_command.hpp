#pragma once

#include <string>

#include "launcher/spec.hpp"

namespace box::launcher {

// The descriptor from which the engine's CLI reads the variables.
inline constexpr int kVariablesFd = 3;

// What one container adds to its sandbox's spec.
struct Placement {
  std::string container;
  std::string image;
  unsigned uid = 0;
  unsigned gid = 0;
};

// The engine's arguments. All of the hardening is here.
Words run_arguments(const Spec& spec, const Placement& placement);

// The variables as an --env-file. Throws a UsageError for a value that the format would change.
std::string variables_file(const Spec& spec);

}  // namespace box::launcher
