#pragma once

#include <string>

#include "clients/files/client_entry.hpp"
#include "config/options.hpp"

namespace box::clients {

// Holds a command that starts a server, translated into the terms of `mcp-box run`.
struct RunnerCommand {
  enum class Kind { package, container, local };

  // Holds a folder or file that a container's command mounts.
  struct Mount {
    std::string source;  // This is a path as it was written, or the name of a volume.
    std::string target;
    bool writable = true;
    bool is_volume = false;
  };

  // Throws a UsageError that says why if the command can't be translated. It reads no file.
  static RunnerCommand read(const Strings& words);

  Kind kind = Kind::package;
  std::string server;
  config::Options options;
  Strings args;
  Strings notes;

  Variables source;        // These variables stand for the options that chose a package's registry.
  bool runs_pipx = false;  // pipx follows pip's settings, where uvx follows uv's.
  // This many of the first `args` were not the server's own, as with `run` in `uv run server.py`.
  size_t launcher_arg_count = 0;

  // A container gets no more of the host than the variables and mounts that its command names.
  Strings variables;  // Each is KEY or KEY=VALUE.
  Strings env_files;
  std::vector<Mount> mounts;
};

// Translates `docker run` or `podman run`, whose options begin at `start`.
RunnerCommand read_container_command(const Strings& words, size_t start);

// Splits a value of uv's --with at each comma that is not within extras or a range of versions.
Strings split_requirements(std::string_view text);

// Returns true if the path ends as a script for Node, Python or the like does.
bool has_script_ending(std::string_view path);

}  // namespace box::clients
