#pragma once

#include "sandbox/runtime/line_queue.hpp"
#include "sandbox/runtime/server_session.hpp"
#include "sandbox/runtime/stop_request.hpp"

namespace box::sandbox {

// One sandbox behind the router, which stands for its client. Its work runs in a part of the loop
// that fails alone, so an exception there ends this server and no other.
class ServedServer final : private proxy::ClientPort {
 public:
  struct Wiring {
    const proxy::ClientPort& client;  // The server must keep to this real client's pace.
    std::function<void(std::string_view line, bool own, const proxy::Message* parsed)> on_message;
    Service::Events events;  // `on_ended` comes when the log is closed, and may destroy this.
  };

  // Throws an Error if the sandbox can't be made.
  ServedServer(Loop& loop, Plan plan, const launcher::BackendFactory& backends, Wiring wiring);

  // The session gets the line once the present callback has returned.
  void enqueue(std::string line);
  // Drops what is queued. The lines that follow go to a server that has heard nothing.
  void renew();
  // Does something with the session, in its own part of the loop.
  void post(const std::function<void(ServerSession&)>& action);
  // Ends the server at once, after an exception.
  void abort(const std::string& problem);

  // Returns true if so much waits for the server to read that calls to it must be refused.
  bool is_full() const { return session_.backlog() > sandbox_.plan().max_message; }
  Sandbox& sandbox() { return sandbox_; }
  ServerSession& session() { return session_; }

 private:
  void send(std::string_view line, bool own, const proxy::Message* parsed) override {
    wiring_.on_message(line, own, parsed);
  }
  // The client is never paused for one server.
  void end_turn(bool /*pause*/) override {}
  bool congested() const override;
  bool input_ended() const override { return false; }
  void post_delivery();
  void end(const launcher::Ending& ending);

  Wiring wiring_;
  Loop& shared_loop_;
  Loop own_loop_;
  Sandbox sandbox_;
  ServerSession session_;
  StopListener stop_listener_;
  LineQueue queue_;
  Lifetime lifetime_;
  Lifetime delivery_;
  bool renews_ = false;
  bool is_aborted_ = false;
};

}  // namespace box::sandbox
