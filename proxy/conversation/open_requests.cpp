#include "proxy/conversation/open_requests.hpp"

#include <algorithm>

#include "proxy/protocol/request_id.hpp"

namespace box::proxy {

const OpenRequest* OpenRequests::find(json::View id) const {
  const auto found = is_request_id(id) ? requests_.find(id_key(id)) : requests_.end();
  return found != requests_.end() ? &found->second : nullptr;
}

void OpenRequests::add(OpenRequest request) {
  request.order = added_++;
  std::string key = id_key(json::View(request.id));
  const auto [entry, added] = requests_.try_emplace(std::move(key), std::move(request));
  if (added && entry->second.is_stream()) ++streams_;
}

std::optional<OpenRequest> OpenRequests::take(json::View id) {
  if (!is_request_id(id)) return std::nullopt;
  auto entry = requests_.extract(id_key(id));
  if (!entry) return std::nullopt;
  if (entry.mapped().is_stream()) --streams_;
  return std::move(entry.mapped());
}

void OpenRequests::note_answered(json::View id, Instant time) {
  std::optional<Instant>& answered = requests_.at(id_key(id)).answered;
  if (!answered) answered = time;
}

std::vector<OpenRequest> OpenRequests::take_if(
    const std::function<bool(const OpenRequest&)>& chosen) {
  std::vector<OpenRequest> all;
  for (auto at = requests_.begin(); at != requests_.end();) {
    if (!chosen(at->second)) {
      ++at;
      continue;
    }
    if (at->second.is_stream()) --streams_;
    all.push_back(std::move(at->second));
    at = requests_.erase(at);
  }
  std::sort(all.begin(), all.end(),
            [](const OpenRequest& a, const OpenRequest& b) { return a.order < b.order; });
  return all;
}

std::vector<const OpenRequest*> OpenRequests::streams() const {
  std::vector<const OpenRequest*> found;
  for (const auto& entry : requests_) {
    if (entry.second.is_stream()) found.push_back(&entry.second);
  }
  std::ranges::sort(found, {}, &OpenRequest::order);
  return found;
}

const OpenRequest* OpenRequests::newest(
    const std::function<bool(const OpenRequest&)>& chosen) const {
  const OpenRequest* found = nullptr;
  for (const auto& [key, request] : requests_) {
    if ((found == nullptr || request.order > found->order) && chosen(request)) found = &request;
  }
  return found;
}

bool OpenRequests::note_blocked(const policy::Blocked& blocked) {
  bool was_noted = false;
  for (auto& [key, request] : requests_) {
    if (request.is_stream()) continue;
    policy::Blocked completed = blocked;
    completed.find_port_in(request.arguments_head);
    request.blocked.note(std::move(completed));
    was_noted = true;
  }
  return was_noted;
}

std::vector<uint64_t> OpenRequests::newest_calls() const {
  constexpr ptrdiff_t kMost = 32;
  std::vector<uint64_t> calls;
  for (const auto& entry : requests_) {
    if (entry.second.call) calls.push_back(*entry.second.call);
  }
  std::sort(calls.begin(), calls.end());
  if (std::ssize(calls) > kMost) calls.erase(calls.begin(), calls.end() - kMost);
  return calls;
}

}  // namespace box::proxy
