#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text/time.hpp"
#include "proxy/conversation/questions.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

// Says why a call needs the user's approval.
struct Demand {
  std::string rule;
  // Calls of one kind have the same target and the same rules, and can be allowed together.
  std::string kind;
};

// Tracks approvals with a modern client, which repeats the call with the user's answer. The state
// that it echoes is a random key into this table, so it can't be forged, moved to another call or
// used twice.
class ApprovalRounds {
 public:
  struct Round {
    std::string call;  // This is a digest of its name and arguments.
    Instant expiry;
    Demand demand;
    std::string own_fields;  // These were meant for the server, and are put back.
    uint64_t approval = 0;
  };

  // Returns true if the call's requestState claims to be one of ours.
  static bool claims(const Message& call);
  // Returns a hash of the call's name and arguments.
  static std::string digest(const Message& call);
  // Returns the repeated call as the server is to see it, without our question and its answer.
  static std::string restored(const Message& call, const Round& round);

  // Begins a round, and returns the requestState that the client must echo.
  std::string open(const Message& call, const Demand& demand, Instant time);
  // Ends the round that the call names. Returns nothing if that was not for this very call.
  std::optional<Round> close(const Message& call);

  // The server wants more input for an approved call; the repeat that brings it needs no new
  // approval.
  void expect_repeat(const std::string& call, json::View server_state, uint64_t approval,
                     Instant time);
  // Returns the `seq` of the approval if this call is such a repeat.
  std::optional<uint64_t> take_repeat(const Message& call, Instant time);

 private:
  void add(const std::string& key, Round round);

  std::map<std::string, Round> rounds_;
};

}  // namespace box::proxy
