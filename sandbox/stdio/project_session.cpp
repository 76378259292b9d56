#include <memory>

#include "base/error.hpp"
#include "base/os/console.hpp"
#include "sandbox/runtime/line_queue.hpp"
#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_request.hpp"
#include "sandbox/stdio/roots_request.hpp"
#include "sandbox/stdio/session.hpp"
#include "sandbox/stdio/stdio_client.hpp"

namespace box::sandbox {
namespace {

constexpr Milliseconds kRootsPatience{5000};

// A client can be asked for its roots only after a handshake, which takes a server. So a sandbox
// with no project gives the handshake, and a second one, with the root, then takes its place.
class ProjectSession final : public Service, private proxy::ClientPort {
 public:
  ProjectSession(Loop& loop, StdioClient& client, Sandbox& first, PlanForRoot plan_for)
      : loop_(loop),
        client_(client),
        events_(client.events()),
        plan_for_(std::move(plan_for)),
        sandbox_(&first),
        patience_(loop, [this] {
          roots_.give_up();
          go_on();
        }) {
    begin();
  }

  Sandbox& sandbox() { return *sandbox_; }

  void take_turn(const proxy::NextFrame& next, Instant time) override {
    if (phase_ == Phase::done && !roots_.expects_repeats()) return session_->take_turn(next, time);
    LineQueue passing;
    while (const auto frame = next()) {
      // Such a line can't be held, and any server's session refuses it.
      if (frame->too_large) {
        deliver(passing);
        session_->take_turn(
            [frame, is_given = false]() mutable {
              return std::exchange(is_given, true) ? std::nullopt : frame;
            },
            time);
      } else {
        take(parser_.parse(frame->line), passing);
      }
    }
    if (roots_.held_bytes() > sandbox_->plan().max_message || input_ended()) roots_.give_up();
    deliver(passing);
    go_on();
  }

  void dismiss() override {
    roots_.give_up();
    go_on();
    if (phase_ == Phase::done && session_) session_->dismiss();
  }

  void stop(int status, const std::string& why) override {
    if (phase_ == Phase::changing || phase_ == Phase::swapping) {
      stop_ = {status, why};
    } else {
      finish(false);
    }
    session_->stop(status, why);
  }

  void abort(const std::string& problem) override {
    swap_ = {};
    if (!session_) return events_.on_ended({kFailureStatus, problem});
    finish(false);
    session_->abort(problem);
  }

  bool is_busy() const override {
    return (session_ && session_->is_busy()) || (phase_ != Phase::done && roots_.held_bytes() > 0);
  }
  bool has_passed_reply() const override {
    return second_ != nullptr || session_->has_passed_reply();
  }
  bool has_sent_own_reply() const override { return session_ && session_->has_sent_own_reply(); }

 private:
  enum class Phase {
    asking,    // The first sandbox serves the client.
    draining,  // The root is known, and the first sandbox still owes replies.
    changing,  // The first sandbox is ending.
    swapping,  // It has ended, and the second one is about to be made.
    done,
  };

  void begin() {
    const Events events{[this] {
                          go_on();
                          events_.on_change();
                        },
                        [this](const launcher::Ending& ending) { on_ended(ending); }};
    session_.emplace(loop_, *sandbox_, static_cast<ClientPort&>(*this), events);
    stop_listener_.emplace(loop_, sandbox_->spec().id,
                           [this] { client_.interrupt(0, kStopReason); });
    ServerSession::begin_all({&*session_});
  }

  void take(const proxy::Message& message, LineQueue& passing) {
    if (phase_ == Phase::done)
      return passing.push(
          RootsRequest::without_answer(message).value_or(std::string(message.line)));
    const RootsRequest::Step step = roots_.take(message);
    if (step.passes) passing.push(std::string(message.line));
    if (!step.to_client.empty()) client_.port().send(step.to_client, true, nullptr);
  }

  // A turn with no line still tells the session that the client's port has changed.
  void deliver(LineQueue& lines) {
    lines.deliver_to(*session_);
    session_->take_turn(proxy::no_frames, now());
  }

  void go_on() {
    if (phase_ == Phase::asking && roots_.awaits_answer() && !patience_.running())
      patience_.start(kRootsPatience);
    if (phase_ == Phase::asking &&
        (roots_.is_settled() || (first_ending_ && !roots_.awaits_answer()))) {
      next_plan_ = plan_with_root();
      if (!next_plan_) return finish(false);
      phase_ = Phase::draining;
      patience_.start(kRootsPatience);
    }
    if (phase_ == Phase::draining &&
        (first_ending_ || !session_->is_busy() || !patience_.running())) {
      phase_ = Phase::changing;
      if (!first_ending_)
        session_->stop(0, "the client has named its project, which a new sandbox gets");
    }
    if (phase_ != Phase::changing || !first_ending_) return;
    if (stop_) return finish(false);
    phase_ = Phase::swapping;
    loop_.post(swap_, [this] { swap(); });
  }

  std::optional<Plan> plan_with_root() const {
    if (roots_.root().empty()) return std::nullopt;
    try {
      Plan plan = plan_for_(roots_.root());
      if (!plan.spec.lacks_project) return plan;
      sandbox_->say("the client's root " + roots_.root().string() +
                    " is guarded or missing, so the server does not get it");
    } catch (const Error& error) {
      sandbox_->say(error.what());
    }
    return std::nullopt;
  }

  void on_ended(const launcher::Ending& ending) {
    if (phase_ == Phase::done) return events_.on_ended(ending);
    first_ending_ = ending;
    go_on();
  }

  void swap() {
    // If this throws, the first sandbox is still there to answer the client.
    second_ = std::make_unique<Sandbox>(loop_, std::move(*next_plan_), launcher::backend_for);
    sandbox_->stop(*std::exchange(first_ending_, std::nullopt));
    sandbox_ = second_.get();
    begin();
    finish(true);
    if (stop_) session_->stop(stop_->status, stop_->reason);
  }

  void finish(bool has_new_server) {
    if (std::exchange(phase_, Phase::done) == Phase::done) return;
    patience_.stop();
    LineQueue held;
    for (std::string& line : roots_.release(has_new_server)) held.push(std::move(line));
    if (const std::string refusal = roots_.take_refusal(); !refusal.empty())
      client_.port().send(refusal, true, nullptr);
    deliver(held);
    if (first_ending_)
      loop_.post(lifetime_, [this] { events_.on_ended(stop_.value_or(*first_ending_)); });
  }

  void send(std::string_view line, bool own, const proxy::Message* parsed) override {
    const auto other = roots_.intercept(line, phase_ == Phase::changing);
    if (!other) client_.port().send(line, own, parsed);
    if (other && !other->empty()) client_.port().send(*other, true, nullptr);
  }
  void end_turn(bool pause) override { client_.port().end_turn(pause); }
  bool congested() const override { return client_.port().congested(); }
  bool input_ended() const override { return client_.port().input_ended(); }

  Loop& loop_;
  StdioClient& client_;
  Events events_;
  PlanForRoot plan_for_;
  Lifetime lifetime_;
  Lifetime swap_;
  std::unique_ptr<Sandbox> second_;
  Sandbox* sandbox_;  // This is the one whose session runs.
  std::optional<ServerSession> session_;
  std::optional<StopListener> stop_listener_;
  proxy::MessageParser parser_{proxy::Side::client};
  RootsRequest roots_;
  Timer patience_;
  Phase phase_ = Phase::asking;
  std::optional<Plan> next_plan_;
  std::optional<launcher::Ending> first_ending_;  // The client has yet to hear of this.
  std::optional<launcher::Ending> stop_;  // A stop came while the sandbox was being changed.
};

}  // namespace

int run_project_session(Loop& loop, Sandbox& first, PlanForRoot plan_for) {
  StdioClient client(loop, first.plan().max_message);
  ProjectSession session(loop, client, first, std::move(plan_for));
  const launcher::Ending ending = client.run(session);
  session.sandbox().stop(ending);
  return ending.status;
}

}  // namespace box::sandbox
