#pragma once

#include <optional>

#include "base/loop/child.hpp"
#include "launcher/mounts/pattern_watch.hpp"
#include "launcher/mounts/workspace_search.hpp"
#include "launcher/mounts/workspace_watch.hpp"
#include "proxy/gate/gate.hpp"
#include "proxy/gate/publisher.hpp"
#include "sandbox/runtime/browser_login.hpp"
#include "sandbox/runtime/sandbox.hpp"

namespace box::sandbox {

// One container of a sandbox, from the last secrets and the search of the workspace to its `exit`
// record. It owns the container, its gate and the watch on its workspace.
class Launch {
 public:
  // Each event is posted.
  struct Events {
    std::function<void(Fd input, Fd output)> on_started;
    // The container no longer hides or protects all that it should.
    Callback on_protection_lost;
    // The engine has not started the container in time. The owner must call terminate().
    std::function<void(const std::string& reason)> on_stalled;
    // This comes once, and last, whether or not the container started. Any snapshot is done by
    // then.
    std::function<void(const launcher::Ending&)> on_ended;
  };

  // The gate reaches the open calls through these, at once. A plain command has none.
  struct Calls {
    proxy::OpenCalls open = [] { return std::vector<uint64_t>(); };
    // This returns false if no request is open that could carry the hint.
    std::function<bool(const policy::Blocked&)> note_blocked = [](const auto&) { return true; };
  };

  Launch(Loop& loop, Sandbox& sandbox, Events events, Calls calls);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Records any change to a hidden or protected path. Returns true if protection has been lost.
  bool check_workspace();
  // Has the gate act on the sandbox's permits as they are now.
  void reconsider_connections();
  // Says that the server has been heard from, so the engine need not be asked whether it started.
  void confirm_started();
  // Says that the container is about to end for this reason, which is then no surprise.
  void expect_exit(const std::string& why) { why_ended_ = why; }
  // Ends the container. `status` stands in for that of one that had not started.
  void terminate(int status, const std::string& why);
  // Records the container's end after an exception. The owner then destroys this.
  void abort(const std::string& problem);

  // Returns the reason, with what a client should know if the image is still being made.
  std::string with_progress(const std::string& why) const;
  // Returns when the box last had a visitor on a published port, or waited for the user.
  Instant last_network_use() const;
  const std::string& image_id() const { return image_id_; }

 private:
  void attempt(const Callback& step);
  void prepare();
  void take_search(const launcher::BackgroundSearch::Result& searched);
  void start_container(const launcher::BackgroundSearch::Result& searched);
  void on_started(launcher::Started container);
  template <typename Network, typename... Parts>
  void open_gate(Parts&&... parts);
  void note_blocked(policy::Blocked blocked);
  void close_gate();
  std::string hint_for_exit(const std::string& reason) const;
  void end(launcher::Ending ending);

  Loop& loop_;
  Sandbox& sandbox_;
  Events events_;
  Calls calls_;
  Lifetime lifetime_;
  std::optional<Capture> secret_command_;
  std::optional<launcher::BackgroundSearch> search_;
  launcher::Spec spec_;  // This is the sandbox's spec, with this container's guards.
  std::optional<launcher::WorkspaceWatch> watch_;
  std::optional<launcher::PatternWatch> pattern_watch_;
  std::unique_ptr<launcher::Container> container_;
  std::unique_ptr<proxy::BoxNetwork> network_;
  std::optional<proxy::Publisher> publisher_;
  std::optional<BrowserLogin> login_;
  std::optional<proxy::Gate> gate_;
  std::optional<launcher::Started> started_;  // It has a value from the `launch` record to `exit`.
  std::string image_id_;
  policy::BlockedAttempts blocked_between_requests_;
  std::optional<std::string> why_ended_;  // This has no value if the end is a surprise.
  bool is_ending_ = false;
  bool protection_lost_ = false;
};

}  // namespace box::sandbox
