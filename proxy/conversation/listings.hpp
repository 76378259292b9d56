#pragma once

#include "proxy/conversation/catalog.hpp"
#include "proxy/conversation/commit_queue.hpp"
#include "proxy/conversation/own_requests.hpp"
#include "proxy/conversation/waiting_calls.hpp"
#include "proxy/protocol/pager.hpp"

namespace box::proxy {

// Fetches the server's tools or prompts for calls that can't be judged without them. The client may
// not have asked for the list, or the user may have approved a change since.
class Listings {
 public:
  Listings(Catalog& catalog, OwnRequests& requests, WaitingCalls& waiting, Upstream& upstream,
           CommitQueue& commit_queue)
      : catalog_(catalog),
        requests_(requests),
        waiting_(waiting),
        upstream_(upstream),
        commit_queue_(commit_queue) {}

  // Makes the call wait for the list, which is asked for unless that is under way.
  void fetch_for(const Message& call, const audit::Subject& subject, policy::Kind kind,
                 Instant time);
  // Takes the reply to one of those requests. After the last page, the calls are released.
  void take_page(policy::Kind kind, const Message& reply);
  // Gives up each list for which a call has waited too long, and releases its calls.
  void expire(Instant time);
  void give_up_all();

  // The client has its tools from the cache, so the next tool call must wait for the live list.
  void mark_tools_stale() { tools_are_stale_ = true; }
  bool is_stale(policy::Kind kind) const { return kind == policy::Kind::tool && tools_are_stale_; }

 private:
  void ask_for_page(policy::Kind kind);
  void finish(policy::Kind kind);

  Catalog& catalog_;
  OwnRequests& requests_;
  WaitingCalls& waiting_;
  Upstream& upstream_;
  CommitQueue& commit_queue_;
  policy::ByKind<std::optional<Pager>> pagers_;  // A list has one while it is fetched.
  bool tools_are_stale_ = false;
};

}  // namespace box::proxy
