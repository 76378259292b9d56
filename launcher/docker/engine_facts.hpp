#pragma once

#include <functional>
#include <optional>
#include <string>

#include "launcher/docker/engine.hpp"

namespace box::launcher {

// What about an engine changes how we use it.
struct EngineFacts {
  // From the JSON of either engine's `info`. Throws a Failure if it holds no engine's description.
  static EngineFacts from_info(std::string_view text);

  bool podman = false;
  bool rootless = false;
  bool selinux = false;
  bool snap = false;
  bool remaps_users = false;
  // Its containers run on this machine's kernel and see its files.
  bool local = true;
  // crun, on cgroups that it can't use.
  bool needs_runc = false;
  bool limits_memory = true;
  bool limits_cpus = true;
  bool limits_pids = true;
};

// Gets the facts, on the loop. Asking takes as long as a tenth of a launch or more, so the answer
// of a local engine is kept until that or the machine restarts, and for a day at most.
class FactFinder {
 public:
  FactFinder(Loop& loop, const Engine& engine, std::function<void()> on_found,
             std::function<void(const std::string&)> on_failed);

  // If they were kept, they are here at once, and there is no callback.
  const std::optional<EngineFacts>& facts() const { return facts_; }
  // For when they led to a refusal, after which the user may change the engine.
  void forget();

  // Blocks. Throws a Failure.
  static EngineFacts ask(const Engine& engine);

 private:
  Path file_;
  std::optional<EngineFacts> facts_;
  std::optional<Capture> query_;
};

}  // namespace box::launcher
