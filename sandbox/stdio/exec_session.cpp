#include <unistd.h>

#include "base/error.hpp"
#include "base/loop/output.hpp"
#include "base/os/console.hpp"
#include "sandbox/plan/policies.hpp"
#include "sandbox/runtime/launch.hpp"
#include "sandbox/runtime/stop_request.hpp"
#include "sandbox/runtime/stop_signals.hpp"
#include "sandbox/stdio/session.hpp"

namespace box::sandbox {
namespace {

// Copies one stream to another at the reader's pace, and closes that at the end.
class Pump {
 public:
  Pump(Loop& loop, Fd from, Fd to, const Masker& masker, Callback on_change)
      : on_change_(std::move(on_change)),
        masking_(masker, Masker::Scope::distinctive),
        from_(loop, std::move(from), [this](std::string_view chunk) { on_chunk(chunk); }) {
    to_.emplace(loop, std::move(to), [this] { update(); });
  }

  // Copies what is left once the writer is gone.
  void finish() {
    from_.drain();
    on_chunk({});
  }

  // The test sees the first bytes. If it returns false, nothing is copied.
  void admit_only(std::function<bool(std::string_view)> test) { admits_ = std::move(test); }

  bool has_read() const { return has_read_; }
  bool done() const { return !to_; }
  bool reader_left() const { return reader_left_; }

 private:
  void on_chunk(std::string_view chunk) {
    if (!to_) return;
    if (!has_read_ && admits_ && !admits_(chunk)) chunk = {};
    ended_ = ended_ || chunk.empty();
    has_read_ = has_read_ || !chunk.empty();
    to_->write(masking_.pass(chunk));
    to_->flush();
    update();
  }

  void update() {
    reader_left_ = to_->broken();
    if (reader_left_ || (ended_ && to_->empty())) to_.reset();
    from_.pause(!to_ || to_->congested());
    on_change_();
  }

  Callback on_change_;
  std::function<bool(std::string_view)> admits_;
  Masker::Stream masking_;
  ChunkReader from_;
  std::optional<Output> to_;
  bool ended_ = false;
  bool has_read_ = false;
  bool reader_left_ = false;
};

}  // namespace

// The command never gets our own descriptors: through a terminal's, it could type commands.
int run_exec_session(Loop& loop, Sandbox& sandbox) {
  const Masker no_secrets;
  std::optional<Launch> launch;
  std::optional<Pump> input;
  std::optional<Pump> output;
  std::optional<launcher::Ending> ending;
  bool hurried = false;
  std::optional<Timer> stderr_wait;
  const Callback on_change = [&] {
    if (output && output->has_read()) launch->confirm_started();
    if (output && output->reader_left())
      launch->terminate(kFailureStatus, "the reader of stdout left");
    if (!ending) return;
    if (hurried || ((!output || output->done()) && stderr_backlog() == 0)) loop.stop();
    if (stderr_backlog() > 0) stderr_wait->start(Milliseconds(10));
  };
  stderr_wait.emplace(loop, on_change);
  const auto stop = [&](int status, const std::string& why) {
    hurried = true;
    launch->terminate(status, why);
    on_change();
  };
  const auto signals = watch_stop_signals(loop, stop);
  const StopListener stop_listener(loop, sandbox.plan().spec.id, [&] { stop(0, kStopReason); });
  // A command can't be started again behind its user's back.
  const Callback on_protection_lost = [&] {
    constexpr const char* kWhy = "a hidden or protected file was replaced, so the command is ended";
    if (!hurried) say(kWhy);
    stop(kFailureStatus, kWhy);
  };
  // A server that is started as a plain command would get its calls past the floor's rules.
  const auto is_no_client = [&](std::string_view first) {
    if (!trim(first).starts_with('{') || !contains(first, "\"jsonrpc\"")) return true;
    const std::string why =
        std::string(kFloorFile) + " has rules on calls, so a plain command can't be an MCP server";
    say(why);
    stop(kFailureStatus, why);
    return false;
  };
  const auto on_started = [&](Fd to_command, Fd from_command) {
    input.emplace(loop, Fd::duplicate(STDIN_FILENO), std::move(to_command), no_secrets, [] {});
    if (sandbox.plan().floor && sandbox.plan().floor->governs_calls())
      input->admit_only(is_no_client);
    output.emplace(loop, std::move(from_command), Fd::duplicate(STDOUT_FILENO), sandbox.masker(),
                   on_change);
    if (launch->check_workspace()) on_protection_lost();
  };
  const auto on_stalled = [&](const std::string& reason) {
    launch->terminate(kFailureStatus, reason);
  };
  const auto on_ended = [&](const launcher::Ending& how) {
    if (output) output->finish();
    ending = how;
    on_change();
  };
  launch.emplace(loop, sandbox,
                 Launch::Events{on_started, on_protection_lost, on_stalled, on_ended},
                 Launch::Calls());
  sandbox.set_on_consent_change([&] { launch->reconsider_connections(); });
  loop.run();
  sandbox.stop(ending.value());
  return ending->status;
}

}  // namespace box::sandbox
