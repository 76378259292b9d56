#pragma once

#include "policy/judge.hpp"
#include "proxy/conversation/client_setup.hpp"
#include "proxy/conversation/waiting_calls.hpp"

namespace box::proxy {

// Asks the user whether a call may go out. A legacy client is sent a question while the call waits.
// A modern client is answered with the question, and repeats the call. A call that waits can also
// be answered from a terminal. One that gets a yes is released, to be judged again.
class Approvals {
 public:
  Approvals(const Context& context, const ClientSetup& client, WaitingCalls& waiting,
            Refuser& refuser, Upstream& upstream)
      : context_(context),
        client_(client),
        waiting_(waiting),
        refuser_(refuser),
        upstream_(upstream) {}

  // Returns the `seq` of an approval that covers the call already. Otherwise this asks about the
  // call, or refuses it if nobody can be asked.
  std::optional<uint64_t> require(const Message& call, const audit::Subject& subject,
                                  const policy::Decision& decision, Instant time);
  // Takes a modern client's repeat of a call, for which ApprovalRounds::claims() is true.
  void take_repeat(const Message& call, const audit::Subject& subject, Instant time);
  // Takes a legacy client's reply, if it answers a question of ours.
  void take_reply(const Message& reply, Instant time);
  // Settles the calls whose questions have been answered.
  void take_answers();
  // Withdraws the question about a call that the client has cancelled.
  void withdraw(WaitingCall call) { settle(std::move(call), Answer::withdrawn); }
  // Takes the question about the call away from the client and the terminal.
  void stop_asking(const WaitingCall& call);
  // Refuses the calls whose time is up. That is all of them once the client has left.
  void expire(Instant time);

  ApprovalRounds& rounds() { return rounds_; }

 private:
  void hold(const Message& call, const audit::Subject& subject, WaitingCall waiting);
  void settle(WaitingCall waiting, Answer answer, bool from_terminal = false);

  const Context& context_;
  const ClientSetup& client_;
  WaitingCalls& waiting_;
  Refuser& refuser_;
  Upstream& upstream_;
  ApprovalRounds rounds_;
  // The keys are the kinds of call that are allowed for the rest of the run.
  std::map<std::string, uint64_t> standing_approvals_;
};

}  // namespace box::proxy
