#include "proxy/conversation/upstream.hpp"

#include <algorithm>
#include <utility>

#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

HeldMessage HeldMessage::of(const Message& message, PriorDecisions prior) {
  return {json::PaddedString(message.line), std::move(prior),
          message.kind == Message::Kind::request ? proxy::id_key(message.id) : ""};
}

const std::string* Upstream::refusal_for(const PriorDecisions& prior) const {
  if (prior.failure) return &*prior.failure;
  return handling_ == Handling::refuse ? &refusal_ : nullptr;
}

void Upstream::set_handling(Handling handling) {
  if (handling_ == Handling::refuse || std::exchange(handling_, handling) == handling) return;
  if (handling != Handling::hold) release_held();
}

void Upstream::refuse_all(const std::string& reason) {
  refusal_ = reason;
  set_handling(Handling::refuse);
}

void Upstream::fail_held_requests(const std::string& reason) {
  for (HeldMessage& message : held_) message.prior.failure = reason;
  release_held();
}

void Upstream::hold(HeldMessage message) {
  held_bytes_ += message.line.view().text.size() + json::kPadding;
  held_.push_back(std::move(message));
}

std::optional<HeldMessage> Upstream::take_held(json::View id) {
  if (!is_request_id(id)) return std::nullopt;
  const auto found = std::ranges::find(held_, id_key(id), &HeldMessage::id_key);
  if (found == held_.end()) return std::nullopt;
  HeldMessage message = std::move(*found);
  held_.erase(found);
  held_bytes_ -= message.line.view().text.size() + json::kPadding;
  return message;
}

void Upstream::release_held() {
  held_bytes_ = 0;
  for (HeldMessage& message : std::exchange(held_, {})) release(std::move(message));
}

std::optional<HeldMessage> Upstream::next_released() {
  if (released_.empty()) return std::nullopt;
  HeldMessage next = std::move(released_.front());
  released_.pop_front();
  return next;
}

}  // namespace box::proxy
