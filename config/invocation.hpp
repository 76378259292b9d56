#pragma once

#include <memory>

#include "config/options.hpp"

namespace box::config {

struct ProjectServer;

// What a command was given, on its command line or by a project file.
struct Invocation {
  Options options;
  Strings operands;
  Strings args;                                 // The words after "--".
  std::shared_ptr<const ProjectServer> origin;  // Null unless it comes from a project file.
};

}  // namespace box::config
