#pragma once

#include <functional>
#include <optional>
#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/facts.hpp"

namespace box::launcher {

// Reads the JSON of either engine's `info`. Throws a Failure if it describes no engine.
EngineFacts facts_from_info(std::string_view text);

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
