#pragma once

#include <list>

#include "proxy/conversation/open_requests.hpp"

namespace box::proxy {

// A modern client can only be asked something in the reply to a call, and then repeats that call
// under a new id. When the call is with the server already, it must not run twice. So it is parked:
// it stays open there under its first id, and the repeat is joined to it.
class ParkedCalls {
 public:
  explicit ParkedCalls(const Context& context) : context_(context) {}

  // Returns true if the call's requestState claims to be one of ours.
  static bool claims(const Message& call);

  bool empty() const { return calls_.empty(); }
  // Returns false if the client owes a repeat of this call, or of too many others.
  bool can_park(const OpenRequest& call) const;
  // Answers the call with the form. `question` is what resume() will return.
  void park(const OpenRequest& call, uint64_t question, std::string_view form, Instant time);
  // Joins the repeat to its call, and sends the reply if that has come. Returns nothing if no
  // parked call is this very one.
  std::optional<uint64_t> resume(const Message& repeat);

  // Returns true if the client owes the repeat that brings the answer to this question.
  bool waits_for(uint64_t question) const;
  // Returns true if the client has a repeat open under this id.
  bool is_repeat(json::View id) const;
  // Forgets the call that the client cancels under this id. Returns its first id, or "".
  std::string cancel(json::View id);
  // Forgets the calls that were not repeated in time. Returns the first ids of those still open.
  Strings expire(Instant time);
  Instant deadline() const;

  // These take a line for the client, and return false if it is about no parked call.
  bool divert_reply(json::View id, std::string_view line);
  bool divert_progress(std::string_view line);

 private:
  struct Call {
    std::string first_id;  // This and the ids and tokens below are JSON text.
    Askable first;
    std::string id;  // This is empty while the client owes a repeat.
    std::string progress_token;
    std::string state;
    uint64_t question = 0;
    Instant expiry;
    std::string reply;  // This came before the repeat.
  };
  using Position = std::list<Call>::iterator;

  Position find(std::string Call::*member, json::View id);
  void send_reply(Position call, std::string_view line);

  const Context& context_;
  std::list<Call> calls_;
};

}  // namespace box::proxy
