#pragma once

#include <functional>
#include <optional>
#include <string>

#include "audit/write/flood_limiter.hpp"
#include "audit/write/journal.hpp"
#include "audit/write/writer.hpp"
#include "base/loop/child.hpp"
#include "config/saved_pins.hpp"
#include "launcher/backend.hpp"
#include "launcher/mounts/workspace_guard.hpp"
#include "launcher/mounts/workspace_search.hpp"
#include "proxy/gate/gate.hpp"
#include "sandbox/plan/plan.hpp"

namespace box::sandbox {

// One run of one server: its plan, its log, and its containers, one at a time.
class Sandbox {
 public:
  struct Events {
    std::function<void(Fd input, Fd output)> on_started;
    // The container no longer hides or protects all that it should.
    Callback on_protection_lost;
    // The engine has not started the container in time. The owner must call terminate().
    std::function<void(const std::string& reason)> on_stalled;
    // Once for each launch, from the loop.
    std::function<void(const launcher::Ending&)> on_ended;
    // For the gate's records.
    proxy::Gate::OpenCalls open_calls;
  };

  // Reads the secrets and writes the `start` record, or throws. A secret's command waits for the
  // first launch if the sandbox is lazy or one of several.
  Sandbox(Loop& loop, Plan plan);

  void launch(Events events);
  // Calls `on_protection_lost` at once if that is so, without waiting for the loop to notice.
  void check_workspace();
  // Ends the container. `status` stands in for that of one that had not started.
  void terminate(int status, const std::string& why);
  // Ends it at once after an exception, with no further event.
  void abort(const std::string& problem);
  // The container has been heard from, so the engine need not be asked whether it started.
  void confirm_started();
  // Calls that carry the mask of one of these secrets are refused, as with its own.
  void refuse_masks_of(const Strings& secrets);
  // The container is about to end for this reason, which is no surprise.
  void expect_end(const std::string& why) { why_expected_ = why; }
  // Writes the `stop` record.
  void stop(const launcher::Ending& ending);

  // Tells the user, with secrets masked, naming this sandbox if it is one of several.
  void say(std::string_view text) const;

  // That of the last container.
  const std::string& image_id() const { return image_id_; }
  const Plan& plan() const { return plan_; }
  const Masker& masker() const { return masker_; }
  audit::Journal& journal() { return journal_; }
  policy::PinStore& pins() { return pins_; }
  // The reason, with what a client should know about a start that is still under way.
  std::string with_progress(const std::string& why) const;

 private:
  enum class State { idle, starting, running };

  void read_next_secret();
  void start_container();
  void launch_guarded(const launcher::BackgroundSearch::Result& searched);
  void on_started(launcher::Started container);
  void open_gate(std::vector<Fd> sockets);
  void end_soon(launcher::Ending ending);
  void end(launcher::Ending ending);

  Loop& loop_;
  Plan plan_;
  std::vector<config::Secret> unread_secrets_;
  Masker masker_;
  audit::Writer writer_;
  audit::FloodLimiter flood_limiter_;
  audit::Journal journal_;
  config::SavedPins pins_;
  Events events_;
  State state_ = State::idle;
  bool protection_lost_ = false;
  std::string why_terminated_;
  std::string why_expected_;
  std::string image_id_;
  std::optional<Capture> secret_command_;
  std::optional<launcher::BackgroundSearch> search_;
  launcher::Spec container_spec_;
  std::optional<launcher::WorkspaceGuard> guard_;
  std::unique_ptr<launcher::Container> container_;
  std::optional<proxy::Gate> gate_;
  std::optional<Timer> next_turn_;
};

}  // namespace box::sandbox
