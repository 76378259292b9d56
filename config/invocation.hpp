#pragma once

#include <memory>

#include "config/project.hpp"
#include "config/run_options.hpp"

namespace box::config {

// Holds what a command was given, on its command line or by a project file.
struct Invocation {
  // Returns true if the option was given, other than by a project's or the user's defaults. A
  // default is meant only for the servers that it can apply to.
  bool asks_for(const Option& option) const {
    const Strings own = options.own(option);
    return !own.empty() && (!origin || own != origin->defaults.all(option));
  }

  Options options;
  Strings operands;
  Strings args;                                 // These are the words after "--".
  std::shared_ptr<const ProjectServer> origin;  // This is null unless a project file gave it.
  Path client_root;  // This is the client's first root, once it has been asked for that.
  // This is null until the defaults of the user's settings have been put under the options.
  std::shared_ptr<const ProjectServer> user_defaults;
};

}  // namespace box::config
