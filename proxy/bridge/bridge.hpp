#pragma once

#include <deque>

#include "base/text/time.hpp"
#include "proxy/bridge/translator.hpp"
#include "proxy/protocol/framer.hpp"
#include "proxy/protocol/generation.hpp"

namespace box::proxy {

// Makes one container's server seem to be of the client's generation. It finds out the server's
// generation during the handshake, and then translates if the two differ. It stands behind the
// conversation, so policy, approval and records are the same either way. It does no I/O.
class Bridge {
 public:
  // Some servers exit on a request before `initialize`. `may_discover` is false for one that has.
  explicit Bridge(bool may_discover) : may_discover_(may_discover) {}

  // Returns true once the bridge has nothing to translate, so that the owner can leave it out.
  bool is_needless() const { return state_ == State::passing; }
  // Returns true if the server has been sent nothing but `server/discover`.
  bool is_discovering() const { return state_ == State::handshake && initialize_id_.empty(); }

  void from_client(std::string_view line, Instant time);
  // Returns false if the bridge has not taken the line, which then goes to the conversation.
  bool from_server(const Frame& frame, Instant time);

  // Gives up on `server/discover`. The owner calls this at deadline().
  void give_up_discovery(Instant time);
  Instant deadline() const { return deadline_; }

  // Returns the size of the client's messages that wait for the handshake.
  size_t held_bytes() const { return held_bytes_; }
  // The owner sends and removes these lines after each call.
  Outbox& outbox() { return outbox_; }

 private:
  enum class State { fresh, handshake, passing, translating };

  void begin_handshake(const Message& first, Instant time);
  std::string meta() const;
  void discover(Instant time);
  void initialize(std::string_view revision);
  bool drop_held(json::View id);
  void take_discovery(const Message& reply, Instant time);
  bool take_handshake(const Message& reply, Instant time);
  void end_handshake(std::unique_ptr<Translator> translator, Instant time);
  bool fail_unread(const std::vector<Envelope>& envelopes, Instant time);

  bool may_discover_;
  State state_ = State::fresh;
  Generation client_generation_ = Generation::legacy;
  std::string client_;
  std::string capabilities_;
  std::string revision_;
  std::string initialize_id_;
  std::string discover_id_;
  std::string refusal_;  // This is the server's error reply to the client's `initialize`.
  Instant deadline_ = Instant::max();
  std::deque<std::string> held_;
  size_t held_bytes_ = 0;
  MessageParser parser_{Side::server};
  Outbox outbox_;
  std::unique_ptr<Translator> translator_;
};

}  // namespace box::proxy
