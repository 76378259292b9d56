#pragma once

#include <string>

#include "config/options.hpp"

namespace box::clients {

// Holds an npx, uvx, pipx, docker or podman command, translated into the terms of `mcp-box run`.
struct RunnerCommand {
  // Throws a UsageError that says why if the command can't be translated.
  static RunnerCommand read(const Strings& words);

  std::string server;
  config::Options options;
  Strings args;
  bool runs_pipx = false;  // pipx follows pip's settings, where uvx follows uv's.
  // A container gets no more of the host than the variables and mounts that its command names.
  bool is_container = false;
  Strings variables;  // Each is KEY or KEY=VALUE.
  Strings mounts;     // Each is SRC:DST:MODE, with SRC as it was written.
};

}  // namespace box::clients
