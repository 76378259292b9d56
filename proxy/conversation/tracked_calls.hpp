#pragma once

#include <deque>

#include "proxy/conversation/catalog.hpp"
#include "proxy/conversation/waiting_calls.hpp"

namespace box::proxy {

// Has a call that may write wait for a snapshot of the workspace, and its reply for another. The
// client's own next edit is then never taken for the server's.
class TrackedCalls {
 public:
  // Holds a reply, and the `seq` of the call that it answers.
  struct HeldReply {
    json::PaddedString line;
    uint64_t call = 0;
    uint64_t snapshot = 0;
  };

  TrackedCalls(const Context& context, const Catalog& catalog, WaitingCalls& waiting,
               Upstream& upstream)
      : context_(context), catalog_(catalog), waiting_(waiting), upstream_(upstream) {}

  // Returns false for every call if the workspace is not tracked.
  bool may_write(const audit::Subject& call) const;
  // Returns true if the call now waits, or was refused because too many do.
  bool hold_call(const Message& call, const audit::Subject& subject, const PriorDecisions& prior);
  // Takes a reply to a tracked call. Returns true if that must wait, or is a second one.
  bool hold_reply(const Message& reply, uint64_t call);

  // Releases the calls whose snapshot has ended.
  void release_calls();
  // Returns the next reply whose snapshot has ended. With `all`, it need not have.
  std::optional<HeldReply> next_reply(bool all);

 private:
  const Context& context_;
  const Catalog& catalog_;
  WaitingCalls& waiting_;
  Upstream& upstream_;
  std::deque<HeldReply> replies_;
  size_t reply_bytes_ = 0;
};

}  // namespace box::proxy
