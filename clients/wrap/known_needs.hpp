#pragma once

#include "clients/wrap/runner_command.hpp"
#include "profiles/known_server.hpp"

namespace box::clients {

// Holds what one entry of a well-known server lacks.
struct KnownNeeds {
  // Returns nothing if the server is not known. Throws a UsageError if it can't work in a box.
  static std::optional<KnownNeeds> of(const RunnerCommand& command);

  profiles::KnownServer server;
  config::Options options;
  Strings args;
};

}  // namespace box::clients
