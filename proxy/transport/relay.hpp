#pragma once

#include <memory>
#include <optional>

#include "proxy/bridge/bridge.hpp"
#include "proxy/conversation/conversation.hpp"
#include "proxy/conversation/garbled_replies.hpp"
#include "proxy/transport/peer.hpp"

namespace box::proxy {

// Carries out a conversation's actions on real pipes, and lets a slow reader pause its writer.
class Relay : private Actions {
 public:
  struct Wiring {
    // Runs after anything has happened.
    Callback on_turn;
    // Runs before any request may go to the server, and may call hold_requests().
    Callback before_requests = [] {};
    bool translates_generations = false;
    std::string label;  // Goes before what the user is told.
  };

  Relay(Loop& loop, ClientPort& client, const Conversation::Setup& setup, Wiring wiring);

  // The frame's bytes must last until end_turn().
  void from_client(const Frame& frame, Instant time);
  // After the client's frames, and after any change at its port.
  void end_turn();

  void server_started(Fd input, Fd output);
  void hold_requests() { conversation_.hold_requests(); }
  void fail_held(const std::string& reason) { conversation_.fail_held(reason, now()); }
  // Takes the last messages of a server that is gone. These follow it, or give_up().
  void server_gone();
  void server_replaced(const std::string& reason);
  void server_lost(const std::string& reason);
  void sleep();
  // Whether it may have left over being asked for its era. The next one is then not asked, and
  // gets what was meant for this one.
  bool retry_without_discovery();

  void close_server_input();
  // Answers all that is open with the reason, and stops listening to the server.
  void give_up(const std::string& reason);

  // The same after an exception. It first frees what it holds of the server's.
  void abort(const std::string& reason);

  const Conversation& conversation() const { return conversation_; }
  // It has closed one of its pipes.
  bool server_is_leaving() const;
  // How much the server has yet to take.
  size_t backlog() const { return held_bytes() + (server_ ? server_->unsent() : 0); }
  // Returns true if the present container has printed a line.
  bool has_heard_server() const { return has_heard_server_; }
  bool has_answered() const { return has_answered_; }

 private:
  void forward(Side to, std::string_view line) override;
  void send(Side to, std::string_view line) override;
  void set_aside(std::string_view line) override;
  void note(std::string_view text) override;

  void to_server(std::string_view line, bool own);
  void from_server(const Frame& frame, Instant time);
  bool empty_outbox(Instant time);
  void fail_garbled_replies();
  void begin_turn();
  size_t held_bytes() const {
    return conversation_.held_bytes() + (bridge_ ? bridge_->held_bytes() : 0);
  }

  Loop& loop_;
  ClientPort& client_;
  size_t max_message_;
  Wiring wiring_;
  const Masker& masker_;
  Masker::Stream noise_;  // A secret may span its lines.
  Conversation conversation_;
  std::optional<Peer> server_;
  std::unique_ptr<Bridge> bridge_;
  GarbledReplies garbled_;
  bool may_probe_ = true;
  Timer deadline_;
  Instant timed_for_ = Instant::max();
  bool in_turn_ = false;
  bool given_up_ = false;
  bool has_answered_ = false;
  bool has_heard_server_ = false;
};

}  // namespace box::proxy
