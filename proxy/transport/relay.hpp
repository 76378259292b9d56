#pragma once

#include <memory>
#include <optional>

#include "base/loop/alarm.hpp"
#include "proxy/bridge/bridge.hpp"
#include "proxy/conversation/conversation.hpp"
#include "proxy/conversation/garbled_replies.hpp"
#include "proxy/transport/peer.hpp"

namespace box::proxy {

// Runs a conversation on real pipes: it feeds it lines and the time, carries out its actions, and
// lets a slow reader pause its writer. Whoever changes the relay or its conversation calls
// end_turn() afterwards.
class Relay : private Actions {
 public:
  struct Options {
    Callback on_turn;                     // This is posted after each turn.
    bool translates_generations = false;  // A Bridge stands between conversation and server.
    std::string label;                    // This goes before what the user is told.
  };

  Relay(Loop& loop, ClientPort& client, const Conversation::Setup& setup, Options options);

  Conversation& conversation() { return conversation_; }
  const Conversation& conversation() const { return conversation_; }
  // Commits the conversation, writes what is waiting, and pauses or resumes each reader.
  void end_turn();

  void attach_server(Fd input, Fd output);
  // Reads the last lines of a server that is gone, and closes its pipes.
  void detach_server();
  void close_server_input();
  // These are the conversation's, and also end the bridge to the present server.
  void fail_open_requests(const std::string& reason);
  void refuse_all(const std::string& reason);
  void abort(const std::string& reason);

  // Returns true if the server has been sent only `server/discover`, which some servers exit on.
  bool awaits_discovery() const { return may_discover_ && bridge_ && bridge_->is_discovering(); }
  // The next server gets `initialize` instead, and then what was meant for this one.
  void retry_without_discovery() { may_discover_ = false; }

  // Returns true if the server has closed one of its pipes.
  bool server_has_closed() const;
  // Returns true if the present server has printed a line.
  bool has_heard_server() const { return has_heard_server_; }
  // Returns true once the client has been sent a message that mcp-box made.
  bool has_sent_own_reply() const { return has_sent_own_reply_; }
  // Returns how many bytes the server has yet to take.
  size_t backlog() const { return held_bytes() + (server_ ? server_->unsent() : 0); }

 private:
  void forward(Side to, std::string_view line, const Message* parsed) override;
  void send(Side to, std::string_view line) override;
  void set_aside(std::string_view line) override;
  void note(std::string_view text) override;

  void to_server(std::string_view line, bool own);
  void from_server(const Frame& frame, Instant time);
  bool empty_outbox(Instant time);
  void on_deadline();
  void fail_garbled_replies();
  size_t held_bytes() const {
    return conversation_.held_bytes() + (bridge_ ? bridge_->held_bytes() : 0);
  }

  Loop& loop_;
  ClientPort& client_;
  size_t max_message_;
  Options options_;
  const Masker& masker_;
  Masker::Stream noise_;  // This masks what is set aside, where a secret may span lines.
  Conversation conversation_;
  std::optional<Peer> server_;
  std::unique_ptr<Bridge> bridge_;
  GarbledReplies garbled_;
  Alarm deadline_;
  Lifetime lifetime_;
  bool may_discover_ = true;
  bool refuses_all_ = false;
  bool has_sent_own_reply_ = false;
  bool has_heard_server_ = false;
};

}  // namespace box::proxy
