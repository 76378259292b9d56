#pragma once

#include "base/text/text.hpp"

namespace box::clients {

// What an npx, uvx, pipx or docker command starts, in the terms of `run`.
struct RunnerCommand {
  // Throws a UsageError that says why it can't be put in those terms.
  static RunnerCommand read(const Strings& words);

  std::string server;
  Strings options;
  Strings args;
  bool runs_pipx = false;  // pipx follows pip's settings, where uvx follows uv's.
  // Only for a container, which gets no more of the host than it names.
  bool is_container = false;
  Strings variables;  // KEY, or KEY=VALUE.
  Strings mounts;     // SRC:DST:MODE, with SRC as written.
};

}  // namespace box::clients
