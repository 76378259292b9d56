#pragma once

#include "proxy/conversation/approvals.hpp"
#include "proxy/conversation/host_prompts.hpp"
#include "proxy/conversation/listings.hpp"
#include "proxy/conversation/replay.hpp"
#include "proxy/conversation/tracked_calls.hpp"

namespace box::proxy {

// The parts of one conversation. Each keeps its own state; ClientSide and ServerSide take a message
// through them.
struct Parts {
  Parts(Context shared, policy::PinStore* pins, const policy::LockedOffers* lock,
        ReplyStore* replies)
      : context(std::move(shared)),
        catalog({context.policy, context.masker, context.journal, pins, lock,
                 [this](std::string_view text) { context.actions.note(text); }}),
        cache(replies, client_setup) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  const Context context;
  ClientSetup client_setup;
  Catalog catalog;
  ReplyCache cache;
  Upstream upstream;
  ParkedCalls parked{context};
  ClientRequests client_requests{context, parked};
  OpenRequests server_requests;  // These are with the client.
  OwnRequests own_requests{context, cache};
  CommitQueue commit_queue{context, client_requests};
  Refuser refuser{context, server_requests};
  WaitingCalls waiting{context, refuser};
  Approvals approvals{context, client_setup, waiting, refuser, upstream};
  HostPrompts host_prompts{context, client_setup, client_requests, parked};
  Listings listings{catalog, own_requests, waiting, upstream, commit_queue};
  TrackedCalls tracked{context, catalog, waiting, upstream};
  Replay replay{context, client_setup, own_requests, client_requests};
};

}  // namespace box::proxy
