// What stands between a well-formed call and its server: rules, pins and the user's approval.

#include <fmt/format.h>

#include <algorithm>

#include "base/json/string.hpp"
#include "base/text/digest.hpp"
#include "base/text/terminal.hpp"
#include "proxy/conversation/conversation.hpp"
#include "proxy/protocol/lists.hpp"
#include "proxy/protocol/request_id.hpp"
#include "proxy/protocol/subject.hpp"

namespace box::proxy {
namespace {

using Verdict = policy::Decision::Verdict;

constexpr size_t kMaxParked = 1000;
constexpr size_t kMaxShownBytes = 4000;
constexpr std::chrono::seconds kListingLimit{30};

// Returns a phrase such as "call to 'echo'".
std::string phrase_for(const audit::Subject& call) {
  if (call.method == policy::kCallTool) return fmt::format("call to '{}'", printable(call.tool));
  return fmt::format("{} '{}'", call.method == policy::kGetPrompt ? "use of the prompt" : "read of",
                     printable(head(call.target, kMaxShownBytes)));
}

// Each argument gets its own room, so that a long one can't push another out of sight.
std::string question_about(const audit::Subject& call, const std::string& rule,
                           const Masker& masker) {
  std::string text =
      fmt::format("mcp-box: allow this {}? (rule: {})",
                  masker.in_text(phrase_for(call), Masker::Scope::distinctive), rule);
  const auto show = [&](const std::string& name, json::View value) {
    std::string sanitized;
    json::append_sanitized(sanitized, value.raw());
    const std::string whole =
        printable(name) + ": " + masker.in_text(sanitized, Masker::Scope::distinctive);
    const std::string_view shown = head(whole, kMaxShownBytes);
    text.append("\n").append(shown);
    if (shown.size() < whole.size())
      text += fmt::format("… ({} more bytes NOT SHOWN)", whole.size() - shown.size());
  };
  if (call.arguments && !call.arguments.is_object()) show("arguments", call.arguments);
  for (const json::Item& item : call.arguments.items()) {
    if (item.key) show(item.key.text(), item.value);
  }
  return text;
}

std::string not_approved(const audit::Subject& call, std::string_view rule,
                         std::string_view answer) {
  return fmt::format("the {} needs approval by the rule '{}', and {}", phrase_for(call), rule,
                     answer == "expired" ? "the user did not answer in time"
                     : answer == "error"
                         ? "the client could not ask the user"
                         : "the user did not give it; don't repeat it unless asked to");
}

}  // namespace

// Returns false if the call was refused, or must wait.
bool Conversation::clear_call(const Message& call, const std::string& target,
                              audit::Subject& subject, Instant time, const Clearance& clearance) {
  if (ApprovalRounds::claims(call)) {
    take_round(call, subject, time);
    return false;
  }
  if (call.method != policy::kReadResource &&
      !clear_listing(call, target, subject, time, clearance))
    return false;
  const policy::Decision decision = judge_.decide(call.method, target, call.arguments, time);
  if (decision.verdict == Verdict::deny) {
    refuse(subject, false,
           {decision.why.rule, decision.why.reason, ErrorCode::invalid_params, true},
           Refusable::of(call));
    return false;
  }
  if (decision.verdict == Verdict::ask && !subject.approval)
    subject.approval = rounds_.take_repeat(call, time);
  if (decision.verdict == Verdict::ask && !subject.approval) {
    ask_user(call, subject, decision.why, time);
    return false;
  }
  judge_.count(decision, time);
  return true;
}

// Returns true if the tool or prompt is listed as it should be. If it is not, the server is first
// asked for its list: the client may not have asked, or the user may have approved a change since.
bool Conversation::clear_listing(const Message& call, const std::string& name,
                                 const audit::Subject& subject, Instant time,
                                 const Clearance& clearance) {
  const policy::Kind kind =
      call.method == policy::kCallTool ? policy::Kind::tool : policy::Kind::prompt;
  const auto refusal = catalog_.check(kind, name);
  if (clearance.listed) {
    if (refusal)
      refuse(subject, false, {refusal->rule, refusal->reason, ErrorCode::invalid_params});
    return !refusal;
  }
  if (!refusal && !(kind == policy::Kind::tool && tools_unchecked_)) return true;
  Parked parked{.held = {json::PaddedString(call.line), clearance},
                .deadline = time + kListingLimit,
                .listing = kind};
  if (park(call, subject, std::move(parked)) && !own_listings_[kind]) {
    catalog_.set_client(capabilities_of(call));
    own_listings_[kind] = OwnListing{meta_for_own_request(call)};
    catalog_.begin_listing(kind);
    commit(time);  // The opening may be among what is staged, and must go first.
    list_page(kind, {});
  }
  return false;
}

bool Conversation::park(const Message& call, const audit::Subject& subject, Parked parked) {
  size_t bytes = call.line.size();
  for (const Parked& other : parked_) bytes += other.held.line.view().text.size();
  if (parked_.size() >= kMaxParked || bytes > max_message_) {
    refuse(
        subject, false,
        {"limit.waiting", "too many calls are waiting for approval or a listing; try again later",
         ErrorCode::limit, true},
        Refusable::of(call));
    return false;
  }
  if (call.id) parked.held.id_key = id_key(call.id);
  expect(parked.deadline);
  parked_.push_back(std::move(parked));
  return true;
}

void Conversation::list_page(policy::Kind kind, json::View cursor) {
  json::Object params;
  params.given("_meta", json::View(own_listings_[kind]->meta)).given("cursor", cursor);
  ask_server(std::string(list_kind(kind).method), params.str(), true);
}

void Conversation::end_listing(policy::Kind kind, Instant time) {
  own_listings_[kind].reset();
  if (kind == policy::Kind::tool) tools_unchecked_ = false;
  std::erase_if(own_requests_, [&](const auto& request) {
    return request.second.is_listing && request.second.method == list_kind(kind).method;
  });
  std::list<Parked> waiting;
  for (auto at = parked_.begin(); at != parked_.end();) {
    const auto current = at++;
    if (current->question_id.empty() && current->listing == kind)
      waiting.splice(waiting.end(), parked_, current);
  }
  for (Parked& parked : waiting) {
    parked.held.clearance.listed = true;
    resume(std::move(parked.held), time);
  }
}

void Conversation::ask_user(const Message& call, const audit::Subject& subject,
                            const policy::Refusal& why, Instant time) {
  const bool modern = generation_of(call) == Generation::modern;
  const json::View capabilities =
      modern ? capabilities_of(call) : json::View(client_setup_.initialize())["capabilities"];
  if (!call.id || client_ended_ || !can_show_forms(capabilities)) {
    refuse(subject, false,
           {why.rule, why.reason + ", and this client can't ask: it does not offer elicitation",
            ErrorCode::invalid_params, true},
           Refusable::of(call));
    return;
  }
  const std::string form = confirmation_form(question_about(subject, why.rule, masker_));
  if (modern) {
    actions_.send(Side::client,
                  input_required_reply(call.id, form, rounds_.open(call, why.rule, time)));
    return;
  }
  // Random, so the server can neither use this id nor cancel it.
  const std::string id = json::quote("mcp-box-" + random_hex(16));
  if (park(call, subject, {{json::PaddedString(call.line)}, id, why.rule, time + kApprovalLife})) {
    actions_.send(Side::client, own_message(json::View(id), "elicitation/create", form));
  }
}

void Conversation::take_round(const Message& call, audit::Subject subject, Instant time) {
  const auto round = rounds_.close(call);
  if (!round) {
    refuse(subject, false,
           {"approval",
            fmt::format("this approval is not for this {}, or was used already; call it anew",
                        phrase_for(subject)),
            ErrorCode::invalid_params, true},
           Refusable::of(call));
    return;
  }
  Held restored{json::PaddedString(ApprovalRounds::restored(call, *round))};
  const json::View response = confirmation_in(call);
  if (!response) {
    resume(std::move(restored), time);  // Which asks again.
    return;
  }
  settle({std::move(restored), "", round->rule, {}},
         time > round->expiry ? "expired" : answer_in(response), time);
}

// False if it answers no question of ours.
bool Conversation::take_answer(const Message& reply, Instant time) {
  const auto found = std::find_if(parked_.begin(), parked_.end(), [&](const Parked& parked) {
    return !parked.question_id.empty() && reply.id.equals(json::View(parked.question_id).text());
  });
  if (found == parked_.end()) return false;
  Parked parked = std::move(*found);
  parked_.erase(found);
  parked.question_id.clear();
  const bool late = time > parked.deadline;
  settle(std::move(parked), late ? "expired" : answer_in(reply.result), time);
  return true;
}

// Records the answer, then makes or refuses the call. A question that is still open is withdrawn.
void Conversation::settle(Parked parked, std::string_view answer, Instant time) {
  if (!parked.question_id.empty())
    actions_.send(Side::client, cancellation(json::View(parked.question_id)));
  const Message call = client_parser_.parse(parked.held.line.view());
  const std::string target = target_of(call);
  audit::Subject subject = subject_of(call.id, call.method, target, call.arguments);
  subject.approval = journal_.approval(subject, parked.rule, answer);
  if (answer == "accept") {
    parked.held.clearance = {.approval = subject.approval};
    resume(std::move(parked.held), time);
  } else if (answer == "withdrawn") {
    journal_.denied(subject, parked.rule, "the client cancelled the call before the user answered");
  } else {
    refuse(
        subject, false,
        {parked.rule, not_approved(subject, parked.rule, answer), ErrorCode::invalid_params, true},
        Refusable::of(call));
  }
}

}  // namespace box::proxy
