#pragma once

#include <functional>
#include <optional>
#include <string>

#include "launcher/docker/engine.hpp"
#include "launcher/facts.hpp"

namespace box::launcher {

// Reads the JSON of either engine's `info`. Throws a Failure if it describes no engine.
EngineFacts facts_from_info(std::string_view text);

// Gets an engine's facts without blocking the loop. Asking takes as long as a tenth of a launch or
// more, so the answer of a local engine is kept until that or the machine restarts, and for a day
// at most.
class FactFinder {
 public:
  FactFinder(Loop& loop, const Engine& engine, std::function<void()> on_found,
             std::function<void(const std::string&)> on_failed);

  // Returns the facts once they are known. Kept facts are known at once, and no callback comes
  // then.
  const std::optional<EngineFacts>& facts() const { return facts_; }
  // Drops the kept facts. Call it when they led to a refusal, as the user may then change the
  // engine.
  void forget();

  // Asks the engine now, whatever was kept. It blocks, and throws a Failure.
  static EngineFacts ask(const Engine& engine);

 private:
  Path file_;
  std::optional<EngineFacts> facts_;
  std::optional<Capture> query_;
};

}  // namespace box::launcher
