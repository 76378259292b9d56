#pragma once

#include <string>
#include <vector>

#include "base/loop/child.hpp"
#include "base/os/files.hpp"
#include "base/os/programs.hpp"

namespace box::launcher {

// A question to the engine may take this long.
inline constexpr Milliseconds kQueryLimit{20'000};
// Work such as removing a large image may take this long.
inline constexpr Milliseconds kWorkLimit = 6 * kQueryLimit;

// Makes and runs commands of the engine's own CLI, so that the user's set-up holds.
class Engine {
 public:
  explicit Engine(Path program) : program_(std::move(program)) {}

  // `wanted` is "docker", "podman", a path, or empty for Docker if it is there and else Podman.
  // This looks on PATH and in the usual places, and throws a Failure that lists them.
  static Engine find(const std::string& wanted);

  const Path& program() const { return program_; }
  Command command(const Strings& arguments) const;
  // Runs the CLI and returns its stdout. It blocks, and throws a Failure.
  std::string ask(const Strings& arguments) const;

 private:
  Path program_;
};

// Runs the command with all its output on our stderr. It blocks, and returns true on success.
bool run_with_progress(const Command& command);

// Returns the name of the context that Docker's CLI will use.
std::string docker_context();

// Returns where Docker's CLI will connect, by DOCKER_HOST or the current context.
std::string docker_endpoint();

// Returns true if Docker's CLI is set up to put proxy variables, passwords and all, into each
// container.
bool docker_adds_proxies();

// Returns each place where an engine's socket is, or usually would be.
std::vector<Path> engine_sockets();

}  // namespace box::launcher
