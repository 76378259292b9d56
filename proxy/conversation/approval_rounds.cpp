#include "proxy/conversation/approval_rounds.hpp"

#include <algorithm>

#include "base/json/edit.hpp"
#include "base/json/object.hpp"
#include "base/text/digest.hpp"
#include "proxy/protocol/elicitation.hpp"
#include "proxy/protocol/generation.hpp"

namespace box::proxy {
namespace {

constexpr std::string_view kStatePrefix = "mcp-box-approval:";
constexpr size_t kMaxRounds = 100;
constexpr size_t kMaxOwnFields = size_t{1} << 20;

std::string repeat_key(const std::string& call, json::View server_state) {
  return call + sha256_hex(server_state.text());
}

}  // namespace

bool ApprovalRounds::claims(const Message& call) {
  return call.request_state.text().starts_with(kStatePrefix);
}

std::string ApprovalRounds::digest(const Message& call) {
  return sha256_hex(call.method + json::canonical(call.name) + json::canonical(call.uri) +
                    json::canonical(call.arguments));
}

std::string ApprovalRounds::restored(const Message& call, const Round& round) {
  return json::with_members(call.line, call.params, is_round_field, round.own_fields);
}

void ApprovalRounds::add(const std::string& key, Round round) {
  if (rounds_.size() >= kMaxRounds) {
    rounds_.erase(std::min_element(
        rounds_.begin(), rounds_.end(),
        [](const auto& a, const auto& b) { return a.second.expiry < b.second.expiry; }));
  }
  rounds_[key] = std::move(round);
}

std::string ApprovalRounds::open(const Message& call, const Demand& demand, Instant time) {
  json::Object own;
  for (const auto& [key, value] : call.params.items()) {
    if (is_round_field(key.text()) && value.raw().size() <= kMaxOwnFields)
      own.raw(key.text(), value.raw());
  }
  std::string state = std::string(kStatePrefix) + random_hex(16);
  add(state, {digest(call), time + kApprovalLife, demand, std::string(own.members())});
  return state;
}

std::optional<ApprovalRounds::Round> ApprovalRounds::close(const Message& call) {
  auto round = rounds_.extract(call.request_state.text());
  if (!round || round.mapped().call != digest(call)) return std::nullopt;
  return std::move(round.mapped());
}

void ApprovalRounds::expect_repeat(const std::string& call, json::View server_state,
                                   uint64_t approval, Instant time) {
  add(repeat_key(call, server_state), {.expiry = time + kApprovalLife, .approval = approval});
}

std::optional<uint64_t> ApprovalRounds::take_repeat(const Message& call, Instant time) {
  if (!call.request_state && !call.params["inputResponses"]) return std::nullopt;
  const auto round = rounds_.extract(repeat_key(digest(call), call.request_state));
  if (!round || round.mapped().expiry < time) return std::nullopt;
  return round.mapped().approval;
}

}  // namespace box::proxy
