#pragma once

#include <functional>
#include <optional>
#include <string>

#include "audit/journal.hpp"
#include "audit/writer.hpp"
#include "cli/plan.hpp"
#include "launcher/container.hpp"
#include "proxy/gate/gate.hpp"

namespace box::cli {

// One run of one server: its plan, its log and its container.
class Sandbox {
 public:
  using OnStarted = std::function<void(Fd input, Fd output)>;
  using OnEnded = std::function<void(const launcher::Ending&)>;

  // Reads the secrets and writes the `start` record, or throws.
  Sandbox(Loop& loop, Plan plan);

  // `on_ended` comes once, from the loop. The gate's records name the `open_calls`.
  void launch(OnStarted on_started, OnEnded on_ended, proxy::Gate::OpenCalls open_calls);
  // Ends the container. `status` stands in for that of one that had not started.
  void terminate(int status, const std::string& why);
  // Writes the `stop` record.
  void stop(const launcher::Ending& ending);

  const Plan& plan() const { return plan_; }
  const Masker& masker() const { return masker_; }
  audit::Journal& journal() { return journal_; }
  // The reason, with what a client should know about a start that is still under way.
  std::string with_progress(const std::string& why) const;

 private:
  void end_soon(launcher::Ending ending);
  void end(launcher::Ending ending);

  Loop& loop_;
  Plan plan_;
  Masker masker_;
  audit::Writer writer_;
  audit::Journal journal_;
  OnEnded on_ended_;
  bool launched_ = false;
  std::string why_terminated_;
  std::optional<launcher::Container> container_;
  std::optional<proxy::Gate> gate_;
  std::optional<Timer> next_turn_;
};

}  // namespace box::cli
