#pragma once

#include <string>
#include <vector>

#include "base/child.hpp"
#include "base/files.hpp"

namespace box::launcher {

// How long a question to the engine may take.
inline constexpr Milliseconds kQueryLimit{20'000};

// The container engine, driven through its own CLI so that the user's set-up holds.
class Engine {
 public:
  explicit Engine(Path program) : program_(std::move(program)) {}

  // Looks on PATH and in the usual places. Throws a Failure that lists them.
  static Engine find();

  const Path& program() const { return program_; }
  Command command(const Words& arguments) const;

 private:
  Path program_;
};

// Where Docker's CLI will connect, by DOCKER_HOST or the current context.
std::string docker_endpoint();

// Each place where an engine's socket is, or usually would be.
std::vector<Path> engine_sockets();

}  // namespace box::launcher
