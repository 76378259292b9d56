#pragma once

#include "proxy/conversation/approval_rounds.hpp"
#include "proxy/conversation/client_setup.hpp"
#include "proxy/conversation/waiting_calls.hpp"

namespace box::proxy {

// Asks the user, through the client, whether a call may go out. A legacy client is sent a question
// while the call waits. A modern client is answered with the question, and repeats the call.
// Where these return a message, it is the call, which is to be judged again at once.
class Approvals {
 public:
  Approvals(const Context& context, const ClientSetup& client, WaitingCalls& waiting,
            Refuser& refuser)
      : context_(context), client_(client), waiting_(waiting), refuser_(refuser) {}

  // Asks about the call, or refuses it if this client can't ask.
  void ask(const Message& call, const audit::Subject& subject, const policy::Refusal& why,
           Instant time);
  // Takes a modern client's repeat of a call, for which ApprovalRounds::claims() is true.
  std::optional<HeldMessage> take_repeat(const Message& call, const audit::Subject& subject,
                                         Instant time);
  // Takes a legacy client's reply, if it answers a question of ours.
  std::optional<HeldMessage> take_answer(const Message& reply, Instant time);
  // Withdraws the question about a call that the client has cancelled.
  void withdraw(WaitingCall call) { settle(std::move(call), "withdrawn"); }
  // Refuses the calls whose time is up. That is all of them once the client has left.
  void expire(Instant time);

  ApprovalRounds& rounds() { return rounds_; }

 private:
  std::optional<HeldMessage> settle(WaitingCall waiting, std::string_view answer);

  const Context& context_;
  const ClientSetup& client_;
  WaitingCalls& waiting_;
  Refuser& refuser_;
  ApprovalRounds rounds_;
};

}  // namespace box::proxy
