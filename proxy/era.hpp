#pragma once

#include <string>
#include <string_view>

#include "audit/journal.hpp"
#include "proxy/message.hpp"

// All that differs between the protocol's revisions.
namespace box::proxy {

// Up to 2025-11-25 a session opens with `initialize`. From 2026-07-28 each request stands alone.
enum class Era { legacy, modern };

Era era_of(const Message& request);

// The revision that a request asks for; empty if it names none.
std::string revision_of(const Message& request);

enum class ErrorCode {
  parse = -32700,
  invalid_request = -32600,
  invalid_params = -32602,
  // An intermediary's own codes belong outside JSON-RPC's reserved range.
  unavailable = -31000,
  limit = -31001,
};

std::string error_reply(json::View id, ErrorCode code, std::string_view reason);
// For a line whose id can't be read.
std::string anonymous_error(std::string_view revision, ErrorCode code, std::string_view reason);

// What it takes to refuse a request later.
struct Refusable {
  // A tool's failure is a result, which clients show to the model. Other requests, and a call that
  // expects a task, can only get an error.
  bool as_result = false;
  Era era = Era::legacy;

  static Refusable of(const Message& request);
  std::string reply(json::View id, ErrorCode code, std::string_view reason) const;
};

// A request, or with no id a notification.
std::string own_message(json::View id, std::string_view method, std::string_view params);
std::string cancellation(json::View request_id);
// The `_meta` that a request of ours needs to be of this one's era; empty if none.
std::string meta_for_own_request(const Message& request);

// Those that this request declares; no value if it is of a kind that declares none.
json::View capabilities_of(const Message& request);
bool can_show_forms(json::View capabilities);
// The params of an elicitation that asks yes or no.
std::string confirmation_form(std::string_view question);
std::string input_required_reply(json::View id, std::string_view form, std::string_view state);
// The elicitation's result in a repeated call.
json::View confirmation_in(const Message& call);
// "accept" only for a plain yes; else "decline", "cancel" or "error".
std::string_view answer_in(json::View result);

audit::Outcome outcome_of(const Message& reply);

// Whether the request stays open by design, so that nobody should wait for its reply.
bool is_stream(std::string_view method);

}  // namespace box::proxy
