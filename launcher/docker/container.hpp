#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/loop/output.hpp"
#include "launcher/backend.hpp"
#include "launcher/docker/engine_facts.hpp"
#include "launcher/docker/init_link.hpp"
#include "launcher/docker/server_stderr.hpp"
#include "launcher/image/image_finder.hpp"
#include "launcher/placement.hpp"

namespace box::launcher {

// Runs a container through the engine's CLI, under a guardian.
class DockerContainer final : public Container {
 public:
  DockerContainer(Loop& loop, Engine engine, const Spec& spec, const Masker& masker, Events events);

  bool terminate() override;
  void confirm_started() override { has_spoken_ = true; }
  bool waits_for_image() const override { return image_finder_ && image_finder_->is_building(); }

 private:
  void launch_when_known();
  Started launch(const Placement& placement);
  void start_direct(const Placement& placement, InitLink::Streams streams);
  void start_shared(const Placement& placement, InitLink::Streams streams);
  void start_attached(const Placement& placement, const InitLink::Streams& streams);
  void start_guardian(const Placement& placement, std::vector<int> descriptors);
  void send_variables(Fd pipe, const std::string& text);
  void end(const Ending& ending);
  void fail(const Ending& ending);
  void check_started();

  std::string last_words();
  void on_guardian_exit(int status);
  void find_killer(int status, bool init_was_killed);

  Loop& loop_;
  Engine engine_;
  const Spec& spec_;
  const Masker& masker_;
  Events events_;
  Lifetime lifetime_;
  std::optional<FactFinder> fact_finder_;
  std::optional<ImageFinder> image_finder_;
  std::optional<Image> image_;
  EngineFacts facts_;
  std::optional<Child> guardian_;
  Path folder_;  // The guardian removes it.
  Fd lifeline_;  // Closing this tells the guardian to end the container.
  std::unique_ptr<InitLink> init_;
  std::optional<Output> variables_;
  std::optional<ServerStderr> stderr_;
  // On the shared transport, what the engine and the init say comes apart from the server's stderr.
  std::optional<ServerStderr> engine_stderr_;
  std::string broken_rule_;  // The box has broken this rule of the shared stream.

  Timer start_deadline_;
  std::optional<Capture> query_;
  bool has_spoken_ = false;
  bool is_not_running_ = false;
  bool stalled_ = false;
};

}  // namespace box::launcher
