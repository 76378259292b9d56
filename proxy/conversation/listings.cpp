#include "proxy/conversation/listings.hpp"

#include <fmt/format.h>

namespace box::proxy {

void Listings::fetch_for(const Message& call, const audit::Subject& subject, policy::Kind kind,
                         Instant time) {
  constexpr std::chrono::seconds kListingLimit{30};
  WaitingCall waiting{.held = HeldMessage::of(call, {.approval = subject.approval}),
                      .deadline = time + kListingLimit,
                      .list = kind};
  if (!waiting_.add(call, subject, std::move(waiting)) || pagers_[kind]) return;
  catalog_.set_client(capabilities_of(call));
  catalog_.begin_listing(kind);
  pagers_[kind].emplace(meta_for_own_request(call));
  commit_queue_.commit(time);  // The client's handshake may be queued, and must go first.
  ask_for_page(kind);
}

void Listings::ask_for_page(policy::Kind kind) {
  requests_.send(std::string(list_kind(kind).method), pagers_[kind]->params(), true);
}

void Listings::take_page(policy::Kind kind, const Message& reply) {
  const Pager::Next next = pagers_[kind]->take(reply.result);
  if (next == Pager::Next::too_many_pages)
    catalog_.cut_short(
        kind, fmt::format("the server's list is past the limit of {} pages", kMaxOwnPages));
  next == Pager::Next::page ? ask_for_page(kind) : finish(kind);
}

void Listings::expire(Instant time) {
  for (const policy::Kind kind : policy::kKinds) {
    if (waiting_.deadline(kind) <= time) finish(kind);
  }
}

void Listings::give_up_all() {
  for (const policy::Kind kind : policy::kKinds) finish(kind);
}

void Listings::finish(policy::Kind kind) {
  pagers_[kind].reset();
  if (kind == policy::Kind::tool) tools_are_stale_ = false;
  requests_.forget_listing(list_kind(kind).method);
  for (WaitingCall& call :
       waiting_.take_if([&](const WaitingCall& one) { return one.list == kind; })) {
    call.held.prior.listed = true;
    upstream_.release(std::move(call.held));
  }
}

}  // namespace box::proxy
