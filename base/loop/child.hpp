#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/loop/input.hpp"
#include "base/loop/loop.hpp"
#include "base/text/text.hpp"

namespace box {

// A process that a signal ends has the status of this plus the signal, as in a shell.
inline constexpr int kSignalStatusBase = 128;

// A program to run, with its arguments.
struct Command {
  Strings words;
  Strings environment;  // These KEY=VALUE entries go on top of our own.
};

// A child process on the loop. Destroying this leaves the process running.
class Child {
 public:
  static constexpr int kNothing = -1;  // This descriptor stands for /dev/null.
  enum class Session { ours, own };

  // The child gets `descriptors` as 0, 1, 2 and on.
  Child(Loop& loop, const Command& command, const std::vector<int>& descriptors,
        std::function<void(int status)> on_exit, Session session = Session::ours);

  void signal(int number);

 private:
  HandlePtr handle_;
};

// How a command ended, and what it printed.
struct Captured {
  int status = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
};

// Runs a command for its output. Destroying this kills it.
class Capture {
 public:
  static constexpr Milliseconds kNoLimit = Milliseconds::zero();

  Capture(Loop& loop, const Command& command, Milliseconds limit,
          std::function<void(Captured)> on_done);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

 private:
  Captured result_;
  std::optional<ChunkReader> out_;
  std::optional<ChunkReader> err_;
  std::optional<Child> child_;
  Timer deadline_;
};

// These block, so they are for commands that have no loop of their own.
Captured capture(const Command& command, Milliseconds limit);
int run_to_end(const Command& command, const std::vector<int>& descriptors);

}  // namespace box
