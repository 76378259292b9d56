#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/output.hpp"
#include "launcher/image_finder.hpp"
#include "launcher/run_command.hpp"
#include "launcher/server_stderr.hpp"

namespace box::launcher {

struct Started {
  Placement placement;
  std::string transport;
  Fd input;   // The server's stdin.
  Fd output;  // The server's stdout.
};

struct Ending {
  int status = 0;
  std::string reason;
};

// One container's life, from finding its image to its removal. Destroying this ends it too.
class Container {
 public:
  // `on_ended` comes once, from the loop; `on_started` before it, unless the launch fails.
  Container(Loop& loop, Engine engine, const Spec& spec, std::function<void(Started)> on_started,
            std::function<void(Ending)> on_ended);

  // SIGTERM, and removal after a grace. False if nothing had started; then no callback follows.
  bool terminate();
  bool waits_for_image() const { return finder_ && finder_->building(); }

 private:
  void launch(const Image& image);
  void on_guardian_exit(int status);

  Loop& loop_;
  Engine engine_;
  const Spec& spec_;
  std::function<void(Started)> on_started_;
  std::function<void(Ending)> on_ended_;
  std::optional<ImageFinder> finder_;
  std::optional<Child> guardian_;
  Fd lifeline_;
  std::optional<Output> variables_;
  std::optional<ServerStderr> stderr_;
};

// Where a sandbox's container would go, for this user.
Placement place(const Spec& spec, const std::string& image);

}  // namespace box::launcher
