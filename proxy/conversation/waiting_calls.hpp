#pragma once

#include <list>

#include "proxy/conversation/approval_rounds.hpp"
#include "proxy/conversation/refuser.hpp"

namespace box::proxy {

// A call that waits for the server's list, for a snapshot, or else for the user's answer.
struct WaitingCall {
  HeldMessage held;
  Instant deadline;
  std::string elicitation_id;  // This is the id of our open `elicitation/create`, as JSON text.
  Demand demand;
  std::optional<policy::Kind> list;
  uint64_t question = 0;  // This is its number among the sandbox's questions.
  uint64_t snapshot = 0;
};

// The calls that wait for approval, a list or a snapshot. They share one limit.
class WaitingCalls {
 public:
  using Choice = std::function<bool(const WaitingCall&)>;

  WaitingCalls(const Context& context, Refuser& refuser) : context_(context), refuser_(refuser) {}

  // Returns false if too many are waiting. The call has then been refused.
  bool add(const Message& call, const audit::Subject& subject, WaitingCall waiting);
  bool has(json::View id) const;
  // Returns null if no call is chosen.
  WaitingCall* find(const Choice& chosen);
  // These return the oldest call first.
  std::list<WaitingCall> take_if(const Choice& chosen);
  std::list<WaitingCall> take(json::View id) { return take_if(with_id(id)); }

  bool empty() const { return calls_.empty(); }
  // Returns the earliest deadline of all the calls, or of those that wait for this list.
  Instant deadline(std::optional<policy::Kind> list = {}) const;
  // Returns the last snapshot that a call waits for, or 0.
  uint64_t last_snapshot() const;

 private:
  static Choice with_id(json::View id);

  const Context& context_;
  Refuser& refuser_;
  std::list<WaitingCall> calls_;
};

}  // namespace box::proxy
