#pragma once

#include <deque>
#include <optional>
#include <string>

#include "proxy/conversation/handling.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// What has already been decided about a message that had to wait.
struct PriorDecisions {
  bool listed = false;                 // The server's list was fetched for this call.
  std::optional<uint64_t> approval;    // The user approved it, in the record with this `seq`.
  std::optional<std::string> failure;  // It waited for a server in vain, for this reason.
  bool has_snapshot = false;           // A snapshot of the workspace was tried for it,
  std::string snapshot_failure;        // and failed for this reason, if any.
};

// A copy of one of the client's messages, kept while it waits.
struct HeldMessage {
  static HeldMessage of(const Message& message, PriorDecisions prior = {});

  json::PaddedString line;
  PriorDecisions prior;
  std::string id_key;  // This is empty unless it is a request.
};

// Knows how the client's requests are handled now, and keeps those that wait for a server.
class Upstream {
 public:
  // Once a request has missed the cache, those after it wait behind it.
  Handling handling() const { return needs_server() ? Handling::hold : handling_; }
  bool needs_server() const { return handling_ == Handling::cache && !held_.empty(); }
  // Returns the reason if all is refused, or if this message waited in vain. Otherwise returns
  // null.
  const std::string* refusal_for(const PriorDecisions& prior) const;

  // Any choice but `hold` releases the held messages.
  void set_handling(Handling handling);
  void refuse_all(const std::string& reason);
  // Releases the held messages, so that each is refused with the reason.
  void fail_held_requests(const std::string& reason);

  void hold(HeldMessage message);
  // Takes the request with this id out of those that are held.
  std::optional<HeldMessage> take_held(json::View id);
  bool is_holding() const { return !held_.empty(); }
  size_t held_bytes() const { return held_bytes_; }

  // A released message is judged again, when the conversation takes it with next_released().
  void release(HeldMessage message) { released_.push_back(std::move(message)); }
  std::optional<HeldMessage> next_released();

 private:
  void release_held();

  Handling handling_ = Handling::hold;
  std::string refusal_;
  std::deque<HeldMessage> held_;
  size_t held_bytes_ = 0;
  std::deque<HeldMessage> released_;
};

}  // namespace box::proxy
