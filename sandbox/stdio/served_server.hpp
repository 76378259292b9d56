#pragma once

#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_request.hpp"

namespace box::sandbox {

// One of the servers behind a router, which is its session's client. An exception in its work ends
// this server alone.
class ServedServer final : private proxy::ClientPort {
 public:
  struct Wiring {
    const proxy::ClientPort& client;
    std::function<void(std::string_view line, bool own)> on_message;
    Callback on_turn;
    // From the loop, when its log is closed. It may destroy this.
    std::function<void(const launcher::Ending&)> on_ended;
  };

  // Throws if the sandbox can't be made.
  ServedServer(Loop& loop, Plan plan, Wiring wiring);

  void enqueue(std::string line) { queue_.push_back(std::move(line)); }
  // Drops what is queued. The next delivery is to a server that has heard nothing.
  void renew() {
    queue_.clear();
    renews_ = true;
  }
  // Gives the session what is queued, and says whether there was any.
  bool deliver();
  bool is_full() const { return backlog() > sandbox_.plan().max_message; }

  Sandbox& sandbox() { return sandbox_; }
  ServerSession& session() { return session_; }
  // Does something with the session, unless that has failed. If it throws, this server ends.
  void visit(const std::function<void(ServerSession&)>& action);
  // Ends it at once, after an exception.
  void abort(const std::string& problem);

 private:
  void send(std::string_view line, bool own) override { wiring_.on_message(line, own); }
  // The client is never paused for one server; its calls to a full one are refused.
  void end_turn(bool /*pause*/) override {}
  bool congested() const override;
  bool input_ended() const override { return false; }

  void deliver_queue();
  size_t backlog() const { return session_.relay().backlog(); }

  Wiring wiring_;
  Loop own_loop_;
  Sandbox sandbox_;
  ServerSession session_;
  Strings queue_;
  bool renews_ = false;
  bool aborted_ = false;
  launcher::Ending ending_;
  Timer end_wait_;
  StopListener stop_listener_;
};

}  // namespace box::sandbox
