#include "proxy/conversation/waiting_calls.hpp"

#include <algorithm>

#include "proxy/protocol/builders.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

bool WaitingCalls::add(const Message& call, const audit::Subject& subject, WaitingCall waiting) {
  constexpr size_t kMaxWaiting = 1000;
  size_t bytes = call.line.size();
  for (const WaitingCall& other : calls_) bytes += other.held.line.view().text.size();
  if (calls_.size() >= kMaxWaiting || bytes > context_.max_message) {
    refuser_.refuse(
        call, subject,
        {"limit.waiting",
         "too many calls are waiting for approval, a listing or a snapshot; try again later",
         ErrorCode::limit, true});
    return false;
  }
  calls_.push_back(std::move(waiting));
  return true;
}

WaitingCalls::Choice WaitingCalls::with_id(json::View id) {
  return [key = is_request_id(id) ? id_key(id) : ""](const WaitingCall& call) {
    return !key.empty() && call.held.id_key == key;
  };
}

bool WaitingCalls::has(json::View id) const {
  return !calls_.empty() && std::ranges::any_of(calls_, with_id(id));
}

WaitingCall* WaitingCalls::find(const Choice& chosen) {
  const auto found = std::ranges::find_if(calls_, chosen);
  return found != calls_.end() ? &*found : nullptr;
}

std::list<WaitingCall> WaitingCalls::take_if(const Choice& chosen) {
  std::list<WaitingCall> taken;
  for (auto next = calls_.begin(); next != calls_.end();) {
    if (const auto call = next++; chosen(*call)) taken.splice(taken.end(), calls_, call);
  }
  return taken;
}

Instant WaitingCalls::deadline(std::optional<policy::Kind> list) const {
  Instant first = Instant::max();
  for (const WaitingCall& call : calls_) {
    if (!list || call.list == list) first = std::min(first, call.deadline);
  }
  return first;
}

uint64_t WaitingCalls::last_snapshot() const {
  return calls_.empty() ? 0
                        : std::ranges::max_element(calls_, {}, &WaitingCall::snapshot)->snapshot;
}

}  // namespace box::proxy
