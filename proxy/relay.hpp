#pragma once

#include <optional>
#include <string>

#include "proxy/conversation.hpp"
#include "proxy/peer.hpp"

namespace box::proxy {

// Carries out a conversation's actions on real pipes, and lets a slow reader pause its writer.
class Relay : private Actions {
 public:
  // `on_turn` runs after anything has happened. `before_requests` runs before any may go to the
  // server, and may call hold_requests().
  Relay(
      Loop& loop, Fd client_input, Fd client_output, const Conversation::Setup& setup,
      Callback on_turn, Callback before_requests = [] {});

  void server_started(Fd input, Fd output);
  void hold_requests() { conversation_.hold_requests(); }
  // The server is gone, and another will be started.
  void server_replaced(const std::string& reason);
  void close_server_input();
  // Answers all that is open with the reason, and stops listening to the server.
  void give_up(const std::string& reason);
  // The same, after taking the server's last messages.
  void server_ended(const std::string& reason);

  const Peer& client() const { return client_; }
  const Conversation& conversation() const { return conversation_; }
  // It has closed one of its pipes.
  bool server_is_leaving() const;
  bool has_answered() const { return has_answered_; }

 private:
  void forward(Side to, std::string_view line) override;
  void send(Side to, std::string_view line) override;
  void set_aside(std::string_view line) override;
  void note(std::string_view text) override;
  void begin_turn();
  void end_turn();

  Loop& loop_;
  size_t max_message_;
  Callback on_turn_;
  Callback before_requests_;
  Masker::Stream noise_;  // A secret may span its lines.
  Conversation conversation_;
  Peer client_;
  std::optional<Peer> server_;
  Timer deadline_;
  Instant timed_for_ = Instant::max();
  bool in_turn_ = false;
  bool given_up_ = false;
  bool has_answered_ = false;
};

}  // namespace box::proxy
