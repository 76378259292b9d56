#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text/time.hpp"
#include "proxy/protocol/message.hpp"

namespace box::proxy {

inline constexpr std::chrono::minutes kApprovalLife{5};

// Approvals in 2026-07-28, where the client repeats the call with its answer. The state that it
// echoes is a random key into this table, so it can't be forged, moved to another call or used
// twice.
class ApprovalRounds {
 public:
  struct Round {
    std::string call;  // A digest of its name and arguments.
    Instant expiry;
    std::string rule;
    std::string own_fields;  // What the call carried for the server, to put back.
    uint64_t approval = 0;
  };

  // Whether the call's requestState claims to be one of ours.
  static bool claims(const Message& call);
  static std::string digest(const Message& call);
  // The call as the server is to see it.
  static std::string restored(const Message& call, const Round& round);

  // Returns the requestState.
  std::string open(const Message& call, const std::string& rule, Instant time);
  // Uses it up. Nothing if it is not for this very call.
  std::optional<Round> close(const Message& call);

  // The server wants more input for an approved call; the repeat that brings it needs no new
  // approval.
  void expect_repeat(const std::string& call, json::View server_state, uint64_t approval,
                     Instant time);
  std::optional<uint64_t> take_repeat(const Message& call, Instant time);

 private:
  void add(const std::string& key, Round round);

  std::map<std::string, Round> rounds_;
};

}  // namespace box::proxy
