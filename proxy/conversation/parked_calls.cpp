#include "proxy/conversation/parked_calls.hpp"

#include <algorithm>

#include "base/json/edit.hpp"
#include "base/text/digest.hpp"
#include "proxy/conversation/approval_rounds.hpp"
#include "proxy/protocol/request_id.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kParkedPrefix = "mcp-box-parked:";
// Each may hold a whole reply.
constexpr ptrdiff_t kMaxOwedRepeats = 8;

bool spells(const std::string& text, json::View id) {
  return !text.empty() && is_request_id(id) && id_key(json::View(text)) == id_key(id);
}

}  // namespace

bool ParkedCalls::claims(const Message& call) {
  return call.request_state && call.request_state.text().starts_with(kParkedPrefix);
}

// A client may use an id again once it has had a reply, but the server's call is then still open,
// and that is refused. So a call that has its reply is not found by its first id.
ParkedCalls::Position ParkedCalls::find(std::string Call::*member, json::View id) {
  return std::ranges::find_if(
      calls_, [&](const Call& call) { return call.reply.empty() && spells(call.*member, id); });
}

bool ParkedCalls::can_park(const OpenRequest& call) const {
  const auto owes_repeat = [&](const Call& parked) {
    return parked.id.empty() && parked.reply.empty() && parked.first_id == call.id;
  };
  return std::ranges::none_of(calls_, owes_repeat) &&
         std::ranges::count(calls_, "", &Call::id) < kMaxOwedRepeats;
}

void ParkedCalls::park(const OpenRequest& call, uint64_t question, std::string_view form,
                       Instant time) {
  auto parked = find(&Call::first_id, json::View(call.id));
  if (parked == calls_.end()) parked = calls_.insert(parked, {call.id, *call.askable, call.id});
  parked->state = std::string(kParkedPrefix) + random_hex(16);
  parked->question = question;
  // The client may well answer after the question has expired, and still wants the call's reply.
  parked->expiry = time + 2 * kApprovalLife;
  const std::string id = std::exchange(parked->id, "");
  context_.actions.send(Side::client, input_required_reply(json::View(id), form, parked->state));
}

std::optional<uint64_t> ParkedCalls::resume(const Message& repeat) {
  const auto call = std::ranges::find(calls_, repeat.request_state.text(), &Call::state);
  if (call == calls_.end() || call->first.digest != ApprovalRounds::digest(repeat))
    return std::nullopt;
  call->state.clear();
  call->id = repeat.id.raw();
  const json::View token = repeat.meta["progressToken"];
  call->progress_token = is_request_id(token) ? token.raw() : "";
  const uint64_t question = call->question;
  if (!call->reply.empty()) send_reply(call, call->reply);
  return question;
}

bool ParkedCalls::waits_for(uint64_t question) const {
  return std::ranges::any_of(
      calls_, [&](const Call& call) { return call.id.empty() && call.question == question; });
}

bool ParkedCalls::is_repeat(json::View id) const {
  return std::ranges::any_of(calls_, [&](const Call& call) { return spells(call.id, id); });
}

std::string ParkedCalls::cancel(json::View id) {
  auto call = find(&Call::id, id);
  if (call == calls_.end()) call = find(&Call::first_id, id);
  if (call == calls_.end()) return "";
  std::string first_id = std::move(call->first_id);
  calls_.erase(call);
  return first_id;
}

Strings ParkedCalls::expire(Instant time) {
  Strings open;
  std::erase_if(calls_, [&](const Call& call) {
    if (!call.id.empty() || call.expiry > time) return false;
    if (call.reply.empty()) open.push_back(call.first_id);
    return true;
  });
  return open;
}

Instant ParkedCalls::deadline() const {
  Instant first = Instant::max();
  for (const Call& call : calls_) {
    if (call.id.empty()) first = std::min(first, call.expiry);
  }
  return first;
}

bool ParkedCalls::divert_reply(json::View id, std::string_view line) {
  const auto call = find(&Call::first_id, id);
  if (call == calls_.end()) return false;
  if (call->id.empty()) {
    call->reply = line;
  } else {
    send_reply(call, line);
  }
  return true;
}

void ParkedCalls::send_reply(Position call, std::string_view line) {
  context_.actions.forward(Side::client,
                           json::with_value(line, json::View(trim(line))["id"], call->id), nullptr);
  calls_.erase(call);
}

bool ParkedCalls::divert_progress(std::string_view line) {
  const json::View token = json::View(trim(line))["params"]["progressToken"];
  const auto call = std::ranges::find_if(
      calls_, [&](const Call& each) { return spells(each.first.progress_token, token); });
  if (call == calls_.end()) return false;
  if (!call->id.empty() && !call->progress_token.empty())
    context_.actions.forward(Side::client, json::with_value(line, token, call->progress_token),
                             nullptr);
  return true;
}

}  // namespace box::proxy
