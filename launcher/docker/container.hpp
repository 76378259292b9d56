#pragma once

#include <functional>
#include <optional>
#include <string>

#include "launcher/docker/init_link.hpp"
#include "launcher/docker/placement.hpp"
#include "launcher/docker/server_stderr.hpp"
#include "launcher/image/image_finder.hpp"

namespace box::launcher {

struct Started {
  json::Object description;  // For the `launch` record.
  Fd input;                  // The server's stdin.
  Fd output;                 // The server's stdout.
};

struct Ending {
  int status = 0;
  std::string reason;
};

// One container's life, from finding its image to its removal. Destroying this ends it too.
class Container {
 public:
  struct Events {
    // The engine was told to start it, and its pipes can be used.
    std::function<void(Started)> on_started;
    InitLink::OnSockets on_gate_sockets;
    // The engine has not started it in time. The owner should answer its client and terminate().
    std::function<void(const std::string& reason)> on_stalled;
    // It comes once, from the loop. `on_started` comes before it, unless the launch fails.
    std::function<void(Ending)> on_ended;
  };

  Container(Loop& loop, Engine engine, const Spec& spec, const Masker& masker, Events events);

  // SIGTERM, and removal after a grace. False if nothing had started; then no callback follows.
  bool terminate();
  // The server has been heard from, so the container is known to have started.
  void confirm_started() { has_spoken_ = true; }

  bool waits_for_image() const { return image_finder_ && image_finder_->building(); }

 private:
  void launch_when_known();
  Started launch(const Placement& placement);
  void start_guardian(const Placement& placement, std::vector<int> descriptors);
  void send_variables(Fd pipe, const std::string& text);
  void fail(const Ending& ending);
  void check_started();

  void on_guardian_exit(int status);
  void find_killer(int status, bool init_was_killed);

  Loop& loop_;
  Engine engine_;
  const Spec& spec_;
  const Masker& masker_;
  Events events_;
  std::optional<FactFinder> fact_finder_;
  std::optional<ImageFinder> image_finder_;
  std::optional<Image> image_;
  EngineFacts facts_;
  std::optional<Child> guardian_;
  Path folder_;  // The guardian removes it.
  Fd lifeline_;
  std::optional<InitLink> init_;
  std::optional<Output> variables_;
  std::optional<ServerStderr> stderr_;

  Timer start_deadline_;
  std::optional<Capture> query_;
  bool has_spoken_ = false;
  bool is_not_running_ = false;
  bool stalled_ = false;
};

}  // namespace box::launcher
